import { spawnSync } from "node:child_process";

const ps = (...args) => spawnSync("ps", args, { encoding: "utf8" }).stdout;

export function isRunning(pid) {
  return /^\s*[^Z\s]/.test(ps("-o", "state=", "-p", String(pid)));
}

/** The command lines of living processes that mention `text`, such as a test's own folder. */
export function processesWith(text) {
  return ps("-A", "-ww", "-o", "args=")
    .split("\n")
    .filter((line) => line.includes(text));
}
