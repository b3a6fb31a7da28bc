import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { LoopError, messageOf } from "../config/errors.ts";
import { kill, killTree } from "./kill.ts";
import { closeChildEnds, openStdio } from "./pipes.ts";
import type { ProcessEnd } from "./sandbox.ts";

export interface Program {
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
// The trap is set before the fork, so that the program's very first `kill 0` cannot end the watchdog.
const WITH_WATCHDOG = `(trap '' HUP INT TERM; (read _ <&3; kill -9 0) <&- >&- 2>&- 4>&- & ); exec "$@" 3<&-`;

/** Runs a program in a process group of its own, and kills that group when the program ends. Keeps no output. */
export async function runProcess(program: Program): Promise<ProcessEnd> {
  if (program.signal.aborted) return { kind: "aborted" };
  const { child, stdout, stderr } = start(program);
  const report = child.stdio?.[4] as Readable | null | undefined;
  const streams = [stdout, stderr, report].filter((stream) => !!stream);
  const closed = Promise.all(streams.map((stream) => new Promise((resolve) => stream.once("close", resolve))));
  const failures: unknown[] = [];
  let stopped: "timed-out" | "aborted" | undefined;
  const stop = (reason: typeof stopped): void => {
    if (!stopped && child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid);
    stopped ??= reason;
  };
  const passOn = (stream: "stdout" | "stderr") => (chunk: Buffer) => {
    try {
      program.onOutput(chunk, stream);
    } catch (error) {
      // A full disk under the log must stop this job, not crash the runner.
      failures[0] ??= error;
      stop("aborted");
    }
  };
  stdout?.on("data", passOn("stdout"));
  stderr?.on("data", passOn("stderr"));
  report?.on("data", (chunk: Buffer) => program.onReport?.(chunk));

  const abort = (): void => stop("aborted");
  const timer = setTimeout(stop, Math.min(program.timeoutMs, LONGEST_TIMER_MS), "timed-out");
  program.signal.addEventListener("abort", abort);
  const code = await exitCode(child, program).finally(() => {
    clearTimeout(timer);
    program.signal.removeEventListener("abort", abort);
  });
  if (child.pid) kill(-child.pid);
  await drain(streams, closed);
  child.stdio[3]?.destroy();
  if (failures.length > 0) throw failures[0];
  return stopped ? { kind: stopped } : { kind: "exited", code };
}

function start(program: Program): { child: ChildProcess; stdout: Readable | null; stderr: Readable | null } {
  const stdio = openStdio(program.stdin);
  try {
    const child = spawn("/bin/sh", ["-c", WITH_WATCHDOG, "sh", ...program.argv], {
      cwd: program.cwd,
      env: program.env,
      detached: true,
      stdio: [...stdio.child, "pipe", program.onReport ? "pipe" : "ignore"],
    });
    return { child, stdout: stdio.stdout ?? child.stdout, stderr: stdio.stderr ?? child.stderr };
  } finally {
    closeChildEnds(stdio);
  }
}

async function exitCode(child: ChildProcess, program: Program): Promise<number> {
  try {
    // Not "close": a server that the program left running holds the pipes open.
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new LoopError(`Could not start ${program.argv[0]} in ${program.cwd}: ${messageOf(error)}`);
  }
}

/** Reads the last output. Only a process that left the group can still hold a pipe, and it is not waited for. */
async function drain(streams: Readable[], closed: Promise<unknown>): Promise<void> {
  const hangUp = (): void => {
    for (const stream of streams) stream.destroy();
  };
  // The immediate lets a busy runner read what is already in the pipes.
  const timer = setTimeout(() => setImmediate(hangUp), PIPE_GRACE_MS);
  await closed;
  clearTimeout(timer);
}
