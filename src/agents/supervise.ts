import type { JobEnd } from "../sandbox/sandbox.ts";
import type { AgentJob, Progress, Reader } from "./adapter.ts";
import type { AgentCall } from "./call.ts";
import { splitLines, tailOf } from "./lines.ts";

const GRACE_MS = 3000;
const INTERRUPT_GRACE_MS = 5000;
const STDERR_KEPT = 1500;

export interface Supervised {
  end: JobEnd;
  /** What the agent was doing when it ended. */
  state: NonNullable<Progress["state"]>;
  stderr: string;
}

/** Runs the process, feeds its reader, and stops it once it is idle, out of time or lingers after its final event. */
export async function supervise(call: AgentCall, job: AgentJob, reader: Reader): Promise<Supervised> {
  const stop = new AbortController();
  const interrupt = new AbortController();
  const stderr = tailOf(STDERR_KEPT);
  let state: Supervised["state"] = "working";
  /** Why it was interrupted, and what it was doing then. What it prints afterwards only tells its price. */
  let interrupted: { kind: "aborted" | "timed-out"; state: Supervised["state"] } | undefined;
  const deadlines: NodeJS.Timeout[] = [];

  const halt = (kind: "aborted" | "timed-out"): void => {
    if (interrupted) return;
    if (!job.tellsPriceOnInterrupt || state === "finished") return void stop.abort();
    interrupted = { kind, state };
    interrupt.abort();
    deadlines.push(setTimeout(() => stop.abort(), INTERRUPT_GRACE_MS));
  };
  const abort = (): void => halt("aborted");
  const { totalMs, idleMs } = call.limits;
  if (job.tellsPriceOnInterrupt) {
    deadlines.push(setTimeout(halt, totalMs - Math.min(totalMs / 5, INTERRUPT_GRACE_MS), "timed-out"));
  }
  let timer: NodeJS.Timeout | undefined = setTimeout(abort, idleMs);
  call.signal.addEventListener("abort", abort);

  const enter = (next: Supervised["state"]): void => {
    if (next === state) return;
    state = next;
    clearTimeout(timer);
    timer = next === "waiting" ? undefined : setTimeout(abort, next === "finished" ? GRACE_MS : idleMs);
  };
  const streams = {
    stdout: splitLines((line) => {
      call.onLine(line);
      const progress = reader.read(line);
      if (progress.action) call.onAction(shorten(progress.action));
      enter(progress.state ?? state);
    }),
    stderr: splitLines((line) => {
      call.onLine(line);
      stderr.add(`${line}\n`);
      if (state !== "finished") enter(reader.readLog?.(line).state ?? state);
    }),
  };

  try {
    const end = await call.sandbox.run({
      ...job,
      role: call.role,
      workspace: call.workspace,
      timeoutMs: totalMs,
      signal: stop.signal,
      interrupt: job.tellsPriceOnInterrupt ? interrupt.signal : undefined,
      onOutput(chunk, stream) {
        if (state !== "finished") timer?.refresh();
        streams[stream].write(chunk);
      },
    });
    streams.stdout.end();
    streams.stderr.end();
    return {
      end: interrupted ? { kind: interrupted.kind, refusedHosts: end.refusedHosts } : end,
      state: interrupted?.state ?? state,
      stderr: stderr.text().trim(),
    };
  } finally {
    for (const each of [timer, ...deadlines]) clearTimeout(each);
    call.signal.removeEventListener("abort", abort);
  }
}

/** Cut at a space, so that no secret is cut in half before the caller can mask it. */
function shorten(action: string): string {
  const words = action.slice(0, 300).split(/\s+/);
  return (action.length > 300 ? [...words.slice(0, -1), "…"] : words).join(" ").trim();
}
