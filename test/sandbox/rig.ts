import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

export const settingsOf = (sandbox = {}) => configSchema.parse({ sandbox }).sandbox;

/** A checkout with secrets in it, and a scratch folder. */
export function placesIn(base = scratchDir()) {
  const root = join(base, "my project");
  writeFiles(root, {
    ".git/config": "remote-decoy",
    ".git/objects/pack/p": "object",
    ".loop/TRIAGE.md": "issue-decoy",
  });
  const gitDir = join(root, ".git");
  return { root, gitDir, objectDirs: [join(gitDir, "objects")], scratch: join(base, "cache/run") };
}

export async function rig(settings = {}, places = placesIn()) {
  const sandbox = await openSandbox(settingsOf(settings), places);
  onTestFinished(() => sandbox.close());
  return driver(sandbox, places);
}

export function driver(sandbox, places) {
  let count = 0;
  const workspace = (files = {}) => {
    const dir = join(places.scratch, `workspace-${count++}`);
    mkdirSync(dir, { recursive: true });
    writeFiles(dir, files);
    return dir;
  };
  const run = async (launch, job: any = {}) => {
    let output = "";
    const end = await sandbox.run({
      role: "gate",
      workspace: job.workspace ?? { dir: workspace() },
      launch,
      timeoutMs: 100_000,
      signal: new AbortController().signal,
      ...job,
      onOutput: (chunk, stream) => {
        output += chunk;
        job.onOutput?.(chunk, stream);
      },
    });
    return { ...end, output };
  };
  const sh = (script, job = {}) =>
    run((inside) => ({ argv: ["sh", "-c", script], env: { MODEL: inside.modelUrl ?? "" } }), job);
  return { sandbox, places, workspace, run, sh };
}

/** A server on this machine's loopback that records what it is asked. */
export async function webServer(answer = (_request, response) => response.end("served")) {
  const requests: any[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as any;
  return { port, url: `http://127.0.0.1:${port}`, requests, server };
}

/** Command lines on this machine that hold `marker`. */
export function processesWith(marker) {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8", maxBuffer: 1e8 });
  return table.split("\n").filter((line) => line.includes(marker));
}

/** A number of seconds to sleep that no other process has on its command line. */
export const uniqueSleep = () => `sleep 300.${randomInt(1e9)}`;

/** Sets variables of the runner until the test ends. */
export function runnerEnv(variables) {
  for (const [name, value] of Object.entries<any>(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
