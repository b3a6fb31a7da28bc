import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, rmdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, vi } from "vitest";
import { packageFile } from "../../src/config/package-files.ts";
import { removeTree } from "../../src/config/remove-tree.ts";
import { bundleProgram } from "../support/bundle.ts";
import { missingSandbox, testUnless } from "../support/sandbox.ts";
import { scratchDir } from "../support/scratch.ts";
import { placesIn, processesWith, settingsOf, uniqueSleep, webServer } from "./rig.ts";

// A runner in a process of its own, which can be killed or run as another user.
const RUNNER = `
import { openSandbox } from "./src/sandbox/open.ts";
const { settings, places, workspace, script, model } = JSON.parse(process.env.TASK);
const sandbox = await openSandbox(settings, places);
await sandbox.run({
  role: "build", workspace, model, timeoutMs: 100000, signal: new AbortController().signal,
  launch: ({ modelUrl }) => ({ argv: ["sh", "-c", script, "sh", modelUrl ?? ""] }),
  onOutput: (chunk) => process.stdout.write(chunk),
});
await sandbox.close();`;
const NOBODY = 65534;
let installed;

beforeAll(async () => {
  installed = mkdtempSync(join(tmpdir(), "loop-test-"));
  chmodSync(installed, 0o755);
  await bundleProgram(RUNNER, join(installed, "dist/runner.js"));
  copyFileSync(packageFile("dist/bridge.entry.js"), join(installed, "dist/bridge.entry.js"));
  writeFileSync(join(installed, "package.json"), '{ "type": "module" }');
  return () => removeTree(installed);
});

function startRunner(base, task, user = {}) {
  const env = { PATH: process.env.PATH, HOME: join(base, "home"), TMPDIR: base, TASK: JSON.stringify(task) };
  const stdio = ["ignore", "pipe", "inherit"];
  return spawn(process.execPath, [join(installed, "dist/runner.js")], { env, cwd: base, stdio, ...user } as any);
}

describe.each(process.platform === "linux" ? ["bwrap", "srt", "none"] : ["srt", "none"])("%s", (kind) => {
  const test = testUnless(missingSandbox(kind));

  test("nothing of a job survives a SIGKILL of the runner", async () => {
    const [base, sleep] = [scratchDir(), uniqueSleep()];
    const detach = kind !== "none" && process.platform === "linux" ? "setsid" : "";
    const script = `trap "" HUP TERM; (${detach} ${sleep} &); kill 0; echo $TMPDIR; ${sleep}`;
    const task = { settings: settingsOf({ kind }), places: placesIn(base), workspace: { dir: scratchDir() } };
    const runner = startRunner(base, { ...task, script });
    const tmp = String(await once(runner.stdout, "data")).trim();
    if (kind === "srt") onTestFinished(() => rmdirSync(tmp));
    expect(processesWith(sleep)).not.toEqual([]);
    runner.kill("SIGKILL");
    await vi.waitFor(() => expect(processesWith(sleep)).toEqual([]), { timeout: 30_000, interval: 100 });
  });

  if (kind === "none") return;

  test("it holds for a user who is not root", async () => {
    const base = scratchDir({ "home/secret": "home-decoy", "loan/deps/lib": "lent " });
    const [places, dir, server] = [placesIn(base), join(base, "workspace"), await webServer()];
    mkdirSync(dir);
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    if (user.uid) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, base]);
    const script = `exec 2>&-; cat deps/lib ${base}/home/secret "${places.root}/.loop/TRIAGE.md"
      touch built deps/planted ${base}/planted; curl -s "$1"; id -u > /dev/stdout`;
    const workspace = { dir, loan: { root: join(base, "loan"), paths: ["deps"] } };
    const task = {
      settings: settingsOf({ kind }),
      places,
      workspace,
      script,
      model: { upstream: server.url, endpoints: ["GET "], headers: {} },
    };
    expect(await text(startRunner(base, task, user).stdout)).toBe(`lent served${user.uid ?? process.getuid?.()}\n`);
    const written = ["workspace/built", "planted", "loan/deps/planted"].filter((path) => existsSync(join(base, path)));
    expect(written).toEqual(["workspace/built"]);
  });
});
