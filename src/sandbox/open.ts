import { LoopError } from "../config/errors.ts";
import type { Config } from "../config/schema.ts";
import type { Backend } from "./backend.ts";
import { bwrapBackend } from "./bwrap.ts";
import { authorityViolations } from "./invariants.ts";
import { sandboxOver } from "./jobs.ts";
import { noneBackend } from "./none.ts";
import { overlaysWork } from "./overlays.ts";
import { findProgram } from "./paths.ts";
import { probe } from "./probe.ts";
import { INSTALL_BWRAP, remedyFor } from "./remedies.ts";
import type { Places, Sandbox } from "./sandbox.ts";

/** A sandbox that has just been seen to hold, or a `LoopError` with the remedy. */
export async function openSandbox(settings: Config["sandbox"], places: Places): Promise<Sandbox> {
  if (process.platform === "win32") throw new LoopError(remedyFor());
  if (settings.kind === "none") return sandboxOver(noneBackend, settings, places);
  const violations = authorityViolations(settings, places);
  if (violations.length > 0)
    throw new LoopError(`The sandbox's settings in loop/config.yaml are refused.\n${violations.join("\n")}`);

  const sandbox = sandboxOver(await chooseBackend(settings.kind, places), settings, places);
  try {
    await requireContainment(sandbox, places);
    return sandbox;
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

async function chooseBackend(kind: "auto" | "bwrap" | "srt", places: Places): Promise<Backend> {
  if (process.platform === "darwin") {
    if (kind === "bwrap")
      throw new LoopError("bubblewrap runs only on Linux. Set sandbox.kind to auto in loop/config.yaml.");
    return (await import("./srt.ts")).srtOnMacos();
  }
  const program = findProgram("bwrap");
  if (!program) throw new LoopError(`There is no sandbox: bwrap is not on PATH.\n${INSTALL_BWRAP}`);
  if (kind === "srt") return (await import("./srt.ts")).srtOnLinux(program);
  return bwrapBackend(program, await overlaysWork(program, places.scratch));
}

async function requireContainment(sandbox: Sandbox, places: Places): Promise<void> {
  const result = await probe(sandbox, places.scratch);
  if (result.kind === "broken") {
    throw new LoopError(`The ${sandbox.kind} sandbox does not start: ${result.output}\n${remedyFor()}`);
  }
  if (result.kind === "leaks") {
    throw new LoopError(
      `The ${sandbox.kind} sandbox does not hold on this machine: a probe ${result.leaks.join(", ")}. No agent was started.\nReport this with your system's version, and use another machine or a virtual one meanwhile.`,
    );
  }
}
