import type { JobEnd } from "../sandbox/sandbox.ts";
import type { AgentJob, Progress, Reader } from "./adapter.ts";
import type { AgentCall } from "./call.ts";
import { splitLines, tailOf } from "./lines.ts";

const GRACE_MS = 3000;
const STDERR_KEPT = 1500;

export interface Supervised {
  end: JobEnd;
  /** What the agent was doing when it ended. */
  state: NonNullable<Progress["state"]>;
  stderr: string;
}

/** Runs the process, feeds its reader, and kills it once it is idle or lingers after its final event. */
export async function supervise(call: AgentCall, job: AgentJob, reader: Reader): Promise<Supervised> {
  const stop = new AbortController();
  const kill = (): void => stop.abort();
  const stderr = tailOf(STDERR_KEPT);
  let state: Supervised["state"] = "working";
  let timer: NodeJS.Timeout | undefined = setTimeout(kill, call.limits.idleMs);

  const enter = (next: Supervised["state"]): void => {
    if (next === state) return;
    state = next;
    clearTimeout(timer);
    timer = next === "waiting" ? undefined : setTimeout(kill, next === "finished" ? GRACE_MS : call.limits.idleMs);
  };
  const streams = {
    stdout: splitLines((line) => {
      call.onLine(line);
      const progress = reader.read(line);
      if (progress.action) call.onAction(oneLine(progress.action));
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
      timeoutMs: call.limits.totalMs,
      signal: AbortSignal.any([call.signal, stop.signal]),
      onOutput(chunk, stream) {
        if (state !== "finished") timer?.refresh();
        streams[stream].write(chunk);
      },
    });
    streams.stdout.end();
    streams.stderr.end();
    return { end, state, stderr: stderr.text().trim() };
  } finally {
    clearTimeout(timer);
  }
}

/** Cut at a space, so that no secret is cut in half before the caller can mask it. */
function oneLine(action: string): string {
  const words = action.slice(0, 300).split(/\s+/);
  return (action.length > 300 ? [...words.slice(0, -1), "…"] : words).join(" ").trim();
}
