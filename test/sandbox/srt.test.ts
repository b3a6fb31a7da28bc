import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandboxOver } from "../../src/sandbox/jobs.ts";
import { srtOnMacos } from "../../src/sandbox/srt.ts";
import { scratchDir } from "../support/scratch.ts";
import { driver, placesIn, settingsOf, webServer } from "./rig.ts";

const MACOS = "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";

/** Seatbelt exists only on a Mac. Here a script that records the profile and confines nothing takes its place. */
function replaceSeatbelt() {
  const dir = scratchDir({ "sandbox-exec": '#!/bin/sh\nprintf %s "$2" > "$0.profile"; shift 2; exec "$@"' });
  const standIn = join(dir, "sandbox-exec");
  vi.doMock(MACOS, async (load) => {
    const srt: any = await load();
    return {
      wrapCommandWithSandboxMacOS: (options) =>
        srt.wrapCommandWithSandboxMacOS(options).replace("/usr/bin/sandbox-exec", standIn),
    };
  });
  onTestFinished(() => vi.doUnmock(MACOS));
  return standIn;
}

test("the macOS command line carries the job, its gateway and a profile that denies by default", async () => {
  const standIn = replaceSeatbelt();
  const [places, server] = [placesIn(), await webServer()];
  const sandbox = sandboxOver(await srtOnMacos(), settingsOf({ allowHosts: [`127.0.0.1:${server.port}`] }), places);
  onTestFinished(sandbox.close);
  const { sh, workspace } = driver(sandbox, places);
  const job = {
    role: "review",
    workspace: { dir: workspace() },
    model: { upstream: server.url, endpoints: ["GET "], headers: {} },
  };
  const { output } = await sh(`curl -s $MODEL; curl -sp --noproxy "" ${server.url}; echo " $MODEL"; mktemp`, job);
  const [, port] = /^servedserved http:\/\/127\.0\.0\.1:(\d+)\/.*\n.*\/loop-\w+\//.exec(output) ?? [];

  const profile = readFileSync(`${standIn}.profile`, "utf8");
  const rule = (start) => profile.split(/\n(?=\()/).find((text) => text.startsWith(`${start}\n`));
  expect(profile).toContain("(deny default");
  expect(profile.match(/network-outbound \(remote ip.*/g)).toEqual([
    `network-outbound (remote ip "localhost:${port}"))`,
  ]);
  expect(rule("(deny file-read*")).toContain(`(subpath "${places.root}")`);
  expect(rule("(allow file-read*")).toContain(`(subpath "${job.workspace.dir}")`);
  const pins = profile.slice(profile.lastIndexOf("(deny file-write-unlink file-write-create"));
  expect(pins).toMatch(/\(literal "[^"]*\/job-\w+\/home"\)/);
  expect(rule("(allow file-write*")).not.toMatch(/workspace|claude/);
});
