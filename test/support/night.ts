import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { processesWith } from "./processes.ts";
import { startLoop, until } from "./project.ts";

/** A `run --json` in a process group of its own, as a shell starts it. `press` signals the group, as a terminal does. */
export function startJob(repo, args = ["run", "--json"]) {
  const job = startLoop(args, repo.dir, repo.env, { detached: true, stdio: "pipe" });
  return { ...job, press: (signal) => process.kill(-Number(job.child.pid), signal) };
}

export function eventsOf({ stdout }, type?) {
  const events = stdout.split("\n").slice(0, -1).map(JSON.parse);
  return events.filter((event) => !type || event.type === type);
}

/** Each task's state and failed attempts at the end of a `run --json`, such as `T1 landed 0`. */
export function standing(run) {
  return eventsOf(run, "ended")[0].tasks.map(({ id, state, failedAttempts }) => `${id} ${state} ${failedAttempts}`);
}

export function cacheOf(repo) {
  const caches = [".cache", "Library/Caches"].map((folder) => join(repo.home, folder, "maintainer-loop"));
  return caches.filter(existsSync).flatMap((cache) => readdirSync(cache).map((name) => join(cache, name)));
}

/** No process, workspace or lock of this repository's runs is left. */
export async function expectTidy(repo) {
  await until(() => processesWith(repo.top).length === 0);
  expect(cacheOf(repo).flatMap((folder) => readdirSync(folder).filter((name) => name !== "loans"))).toEqual([]);
  expect(readdirSync(join(repo.dir, ".loop")).filter((name) => /\.(?:lock|tmp)/.test(name))).toEqual([]);
}
