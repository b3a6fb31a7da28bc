import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, LoopError } from "../config/errors.ts";

let self: string | undefined;

/** Names this process, and no later one that gets the same process id. */
export function processMark(): string {
  self ??= `${process.pid}-${startTime(process.pid)}`;
  return self;
}

export function isAlive(mark: string): boolean {
  const pid = Number.parseInt(mark, 10);
  const started = startTime(pid);
  return started !== undefined && mark === `${pid}-${started}`;
}

export interface Holder {
  mark: string;
  purpose: string;
}

/** The living holder of a lock. */
export function holderOf(path: string): Holder | undefined {
  const holder = readLock(path);
  return holder && isAlive(holder.mark) ? holder : undefined;
}

/**
 * Takes a lock, or returns its living holder. The lock is a symlink, which appears with its content in one step.
 * Lock libraries wait for a dead holder's lock to age; this one takes it over at once.
 */
export function tryLock(path: string, purpose: string): Holder | undefined {
  mkdirSync(dirname(path), { recursive: true });
  for (;;) {
    try {
      symlinkSync(`${processMark()} ${purpose}`, path);
      return undefined;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
    const holder = readLock(path);
    if (!holder) continue;
    if (isAlive(holder.mark)) return holder;
    // Without a second lock, a slower process would remove the lock that a faster one has just taken.
    withLock(`${path}.takeover`, () => readLock(path)?.mark === holder.mark && unlock(path));
  }
}

export function unlock(path: string): void {
  rmSync(path, { force: true });
}

const WAIT_MS = 20_000;

/** For changes that take milliseconds: it blocks until the lock is free. */
export function withLock<Result>(path: string, change: () => Result): Result {
  const deadline = Date.now() + WAIT_MS;
  for (let holder = tryLock(path, "write"); holder; holder = tryLock(path, "write")) {
    if (holder.mark === processMark()) return change();
    if (Date.now() > deadline) {
      throw new LoopError(`Process ${Number.parseInt(holder.mark, 10)} does not let go of ${path}. Resume or stop it.`);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
  }
  try {
    return change();
  } finally {
    unlock(path);
  }
}

function readLock(path: string): Holder | undefined {
  try {
    const [mark = "", ...words] = readlinkSync(path).split(" ");
    return { mark, purpose: words.join(" ") };
  } catch (error) {
    return errorCode(error) === "ENOENT" ? undefined : { mark: "", purpose: "" };
  }
}

/** Undefined for a process that is gone or a zombie. */
function startTime(pid: number): string | undefined {
  try {
    if (process.platform === "linux") {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
        .replace(/^.*\) /s, "")
        .split(" ");
      return fields[0] === "Z" ? undefined : fields[19];
    }
    const env = { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" };
    const line = execFileSync("ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" });
    return line.startsWith("Z") ? undefined : line.replace(/^\S+|\W/g, "");
  } catch {
    return undefined;
  }
}
