import type { State } from "../../state/state.ts";
import { UNSANDBOXED } from "../close-out/report.ts";
import type { Step } from "../events.ts";
import { readEvents } from "../watching/event-log.ts";

/** One command's work. Times within it are milliseconds from its start. */
export interface Run {
  command: string;
  startedAt: string;
  ms: number;
  spans: Span[];
}

export interface Span {
  id: string;
  step: Step | "wait";
  from: number;
  to: number;
}

/** Who did what when, from the event log. It takes no text of any agent's from there. */
export async function readTimeline(state: State): Promise<{ runs: Run[]; unsandboxed: boolean }> {
  const runs: Run[] = [];
  const open = new Map<string, Span>();
  let unsandboxed = false;
  for await (const event of readEvents(state)) {
    if (event.type === "started") {
      open.clear();
      if (runs.at(-1)?.spans.length === 0) runs.pop();
      runs.push({ command: event.command, startedAt: event.at, ms: 0, spans: [] });
    }
    const run = runs.at(-1);
    if (!run) continue;
    const since = (time: string): number => Math.max(run.ms, Date.parse(time) - Date.parse(run.startedAt));
    run.ms = since(event.at);
    for (const span of open.values()) span.to = run.ms;
    if (event.type === "notice") unsandboxed ||= event.text === UNSANDBOXED;
    else if (event.type === "wait") run.spans.push({ id: "Wait", step: "wait", from: run.ms, to: since(event.until) });
    else if (event.type === "step") {
      const span = { id: event.id, step: event.step, from: run.ms, to: run.ms };
      open.set(event.id, span);
      run.spans.push(span);
    } else if (["idle", "routed", "settled"].includes(event.type) && "id" in event) open.delete(event.id);
  }
  for (const run of runs) for (const span of run.spans) span.to = Math.min(span.to, run.ms);
  return { runs: runs.filter((run) => run.spans.length > 0), unsandboxed };
}
