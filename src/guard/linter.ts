import { mkdirSync, mkdtempSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import which from "which";
import { type Diagnosis, LoopError } from "../config/errors.ts";
import { removeTree } from "../config/remove-tree.ts";
import { encodeBytes } from "../git/bytes.ts";
import type { Check, Sighting } from "./check.ts";
import type { Files } from "./tree.ts";
import { NO_WORKFLOWS } from "./workflow.ts";

const TIMEOUT_MS = 120_000;

/** Someone else's workflow checker. */
export interface Linter {
  name: "zizmor" | "actionlint";
  reads: RegExp;
  args: string[];
  /** The exit codes with which it has finished its work. */
  finished: number[];
  parse(output: unknown, files: Files): Sighting[];
}

export async function diagnoseGuardTools(): Promise<Diagnosis[]> {
  return ["zizmor", "actionlint"].map((name) => {
    const path = which.sync(name, { nothrow: true });
    const remedy = `Install it with: brew install ${name}, or: conda install -c conda-forge ${name}`;
    return path
      ? { name, status: "ok", detail: path }
      : { name, status: "warning", detail: "not installed, so guard leaves that check out", remedy };
  });
}

/** Runs a linter offline on a copy of the workflows alone, where the repository's settings cannot silence it. */
export function linterCheck(linter: Linter): Check {
  const { name } = linter;
  return {
    name,
    class: "workflows",
    finds: "state",
    stamp: () => {
      const program = which.sync(name, { nothrow: true });
      return program ? `${program} ${statSync(program).ctimeMs}` : "";
    },
    run: async ({ tree, signal }) => {
      const files = await tree.files(linter.reads);
      if (files.size === 0) return NO_WORKFLOWS;
      const program = which.sync(name, { nothrow: true });
      if (!program) return { status: "cannot-run", detail: `${name} is not installed; doctor says how to get it` };
      return { status: "ran", sightings: linter.parse(await lint(linter, program, files, signal), files) };
    },
  };
}

async function lint(linter: Linter, program: string, files: Files, signal?: AbortSignal): Promise<unknown> {
  const cwd = mkdtempSync(join(tmpdir(), "maintainer-loop-guard-"));
  try {
    for (const [path, text] of files) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      // "wx", because on macOS CI.yml would silently replace ci.yml.
      writeFileSync(join(cwd, path), encodeBytes(text.replace(/(zizmor:\s*)ignore/g, "$1heeded")), { flag: "wx" });
    }
    // Version managers' shims need a home; no token goes along.
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: "1" };
    const options = { cwd, env, extendEnv: false, reject: false, timeout: TIMEOUT_MS, cancelSignal: signal };
    const result = await execa(program, [...linter.args, ...[...files.keys()].map((path) => `./${path}`)], options);
    if (linter.finished.includes(result.exitCode ?? -1)) return JSON.parse(result.stdout);
    const cause = result.timedOut
      ? "did not finish in time"
      : `ended with ${result.exitCode ?? result.signal ?? result.code}`;
    throw new LoopError(`${linter.name} ${cause}: ${result.stderr.slice(-400)}`);
  } finally {
    await removeTree(cwd);
  }
}
