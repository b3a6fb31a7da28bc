import { spawnSync } from "node:child_process";

/** Kills a process, or with a negative number a process group, if it is still there. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

/** Kills a live group and its descendants in other groups: agent CLIs start each command in a group of its own. */
export function killTree(leader: number): void {
  // Without `ps`, as in a slim container, only the group is killed.
  const table = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], { encoding: "utf8" }).stdout ?? "";
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set([leader]);
  for (const member of tree) {
    for (const [pid, parent, group] of rows) if (pid && (parent === member || group === member)) tree.add(pid);
  }
  kill(-leader);
  for (const pid of tree) kill(pid);
}
