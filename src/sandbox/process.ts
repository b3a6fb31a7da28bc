import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { LoopError, messageOf } from "../config/errors.ts";
import type { ProcessEnd } from "./sandbox.ts";

export interface Supervised {
  argv: string[];
  cwd: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  stdin?: string;
  timeoutMs: number;
  signal: AbortSignal;
  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void;
  /** Gets what the program writes to descriptor 4, which is open only if this is set. */
  onReport?(chunk: Buffer): void;
}

const PIPE_GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// The runner never writes to descriptor 3, so the watchdog's read ends only when the runner is gone, even by SIGKILL.
const WITH_WATCHDOG = `( (trap '' HUP INT TERM; read _ <&3; kill -9 0) <&- >&- 2>&- 4>&- & ); exec "$@" 3<&-`;

/** Runs a program in a process group of its own, and kills that group when the program ends. Keeps no output. */
export async function runProcess(task: Supervised): Promise<ProcessEnd> {
  if (task.signal.aborted) return { kind: "aborted" };
  const child = spawn("/bin/sh", ["-c", WITH_WATCHDOG, "sh", ...task.argv], {
    cwd: task.cwd,
    env: task.env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe", task.onReport ? "pipe" : "ignore"],
  });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const failures: unknown[] = [];
  let stopped: "timed-out" | "aborted" | undefined;
  const stop = (reason: typeof stopped): void => {
    stopped ??= reason;
    killGroup(child);
  };

  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.on("data", (chunk: Buffer) => {
      try {
        task.onOutput(chunk, stream);
      } catch (error) {
        // A full disk under the log must stop this job, not crash the runner.
        failures[0] ??= error;
        stop("aborted");
      }
    });
  }
  if (task.onReport) (child.stdio[4] as Readable).on("data", task.onReport);
  // A program need not read its input.
  child.stdin?.on("error", () => {}).end(task.stdin);

  const abort = (): void => stop("aborted");
  const timer = setTimeout(stop, Math.min(task.timeoutMs, LONGEST_TIMER_MS), "timed-out");
  task.signal.addEventListener("abort", abort);
  const code = await exitCode(child, task).finally(() => {
    clearTimeout(timer);
    task.signal.removeEventListener("abort", abort);
  });
  killGroup(child);
  await drain(child, closed);
  if (failures.length > 0) throw failures[0];
  return stopped ? { kind: stopped } : { kind: "exited", code };
}

async function exitCode(child: ChildProcess, task: Supervised): Promise<number> {
  try {
    // Not "close": a server that the program left running holds the pipes open.
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new LoopError(`Could not start ${task.argv[0]} in ${task.cwd}: ${messageOf(error)}`);
  }
}

/** Reads the last output. Only a process that left the group can still hold a pipe, and it is not waited for. */
async function drain(child: ChildProcess, closed: Promise<unknown>): Promise<void> {
  const hangUp = (): void => {
    for (const stream of child.stdio) stream?.destroy();
  };
  // The immediate lets a busy runner read what is already in the pipes.
  const timer = setTimeout(() => setImmediate(hangUp), PIPE_GRACE_MS);
  await closed;
  clearTimeout(timer);
}

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is already empty.
  }
}
