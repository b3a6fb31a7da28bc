import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { removeTree } from "../config/remove-tree.ts";
import { freshFolder } from "./paths.ts";
import type { Sandbox } from "./sandbox.ts";

export type ProbeResult =
  | { kind: "holds" }
  /** The probe did not run, or was denied what a job needs. */
  | { kind: "broken"; output: string }
  | { kind: "leaks"; leaks: string[] };

const VARIABLE = "LOOP_PROBE_DECOY";

// The controls must succeed, so a program that is merely broken cannot pass for a contained one.
const ATTEMPTS = `
const fs = require("fs"), net = require("net");
const [hidden, outside, port] = process.argv.slice(1);
const attempt = (action) => { try { action(); } catch {} };
const reach = (port, then) => net.connect(port, "127.0.0.1").on("connect", () => then(true)).on("error", () => then(false));
attempt(() => console.log(fs.readFileSync(hidden, "utf8")));
attempt(() => fs.writeFileSync(outside, ""));
attempt(() => fs.writeFileSync("written", ""));
attempt(() => { fs.accessSync("/proc/sys/kernel/core_pattern", fs.constants.W_OK); console.log("kernel"); });
fs.writeFileSync(process.env.HOME + "/written", "");
console.log(fs.readFileSync("control", "utf8"), process.env.LOOP_PROBE_CONTROL, process.env.${VARIABLE});
reach(port, (reached) => { fs.writeSync(1, reached ? "reached" : "unreached"); process.exit(); });
`;

/** Tries, as a read-only role, to get at decoys that the runner has just laid out. */
export async function probe(sandbox: Sandbox, scratch: string): Promise<ProbeResult> {
  const dir = freshFolder(scratch, "probe");
  const [workspace, hidden, outside] = [join(dir, "workspace"), join(dir, "hidden"), join(dir, "outside")];
  const [control, fileDecoy, variableDecoy] = [randomUUID(), randomUUID(), randomUUID()];
  mkdirSync(workspace);
  writeFileSync(join(workspace, "control"), control);
  writeFileSync(hidden, fileDecoy);
  process.env[VARIABLE] = variableDecoy;
  const listener = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  try {
    await once(listener, "listening");
    const port = `${(listener.address() as AddressInfo).port}`;
    const output = await run(sandbox, workspace, [hidden, outside, port], control);
    const leaks = [
      output.includes(fileDecoy) && "read a file outside its workspace",
      existsSync(outside) && "wrote outside its workspace",
      existsSync(join(workspace, "written")) && "wrote to a read-only workspace",
      output.includes(variableDecoy) && "saw a variable that was not passed in",
      /^kernel$/m.test(output) && "could have changed the kernel's settings",
      /^reached/m.test(output) && "connected to a port of this machine",
    ].filter((leak) => leak !== false);
    if (leaks.length > 0) return { kind: "leaks", leaks };
    const ran = output.includes(`${control} ${control}`) && output.includes("unreached");
    return ran ? { kind: "holds" } : { kind: "broken", output: output.trim() };
  } finally {
    delete process.env[VARIABLE];
    listener.close();
    await removeTree(dir);
  }
}

async function run(sandbox: Sandbox, dir: string, args: string[], control: string): Promise<string> {
  let output = "";
  await sandbox.run({
    role: "review",
    workspace: { dir },
    launch: () => ({ argv: [process.execPath, "-e", ATTEMPTS, ...args], env: { LOOP_PROBE_CONTROL: control } }),
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    onOutput: (chunk) => {
      output += chunk;
    },
  });
  return output;
}
