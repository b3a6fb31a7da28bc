import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../config/duration.ts";
import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { head, oneLine, printable } from "../firewall/text.ts";
import { openRepo } from "../git/repo.ts";
import { normalizeId } from "../stages/decide/choose.ts";
import { createTrace, type TraceEntry } from "../stages/watching/trace.ts";
import { WHOLE } from "../state/progress.ts";
import { activeRun, openState, requireMilestone, type State } from "../state/state.ts";
import { issueId } from "../state/triage.ts";
import type { Input } from "./commands.ts";
import { createNarrator, row } from "./event-lines.ts";
import { paint, print, printError, printJson } from "./print.ts";

const POLL_MS = 250;
const INDENT = " ".repeat(16);

export async function logsCommand({
  args,
  follow,
  json,
}: Input<{ follow: boolean; json: boolean }>): Promise<ExitCode> {
  const state = openState((await openRepo()).root);
  requireMilestone(state);
  const id = args[0] === undefined ? undefined : parseId(args[0]);
  const trace = createTrace(state);
  const format = createFormatter();
  let [isEmpty, isHeard] = [true, true];
  process.stdout.once("error", () => {
    isHeard = false;
  });
  for (;;) {
    // Asked before reading, so that a run's last lines are never missed.
    const goesOn = follow && activeRun(state) !== undefined;
    for await (const entry of trace(id === undefined ? undefined : [id, ...tasksOf(state, id)])) {
      isEmpty = false;
      if (json) printJson(entry, 0);
      else print(...format(entry));
      // A pager reads slowly, and what it has not read would pile up here.
      if (isHeard && process.stdout.writableNeedDrain) await once(process.stdout, "drain").catch(() => {});
      if (!isHeard) return EXIT.finished;
    }
    if (!goesOn) break;
    await sleep(POLL_MS);
  }
  if (isEmpty && id && id !== WHOLE && !state.plan.get(id) && !state.triage.get(id))
    throw new LoopError(`This milestone has no ${id}. To see what it has: maintainer-loop status`);
  if (isEmpty) printError(`Nothing is logged${id ? ` for ${id}` : ""} in this milestone yet.`);
  return EXIT.finished;
}

function parseId(text: string): string {
  const id = normalizeId(text);
  if (id === "milestone") return WHOLE;
  if (/^[T#]\d+$/.test(id)) return id;
  throw new LoopError(`"${oneLine(text, 80)}" is not a task or an issue. Give one such as T2 or 42, or milestone.`);
}

function tasksOf({ plan }: State, id: string): string[] {
  return plan.all().flatMap((task) => (task.issue && issueId(task.issue) === id ? [task.id] : []));
}

function createFormatter(): (entry: TraceEntry) => string[] {
  const narrate = createNarrator();
  let lastDay = "";
  return (entry) => {
    if (entry.type === "log") {
      const text = head(printable(entry.text), 400);
      if (entry.kind === "start") return [`${INDENT}${text && `${text}  `}${paint.dim(oneLine(entry.file, 200))}`];
      return [entry.kind === "action" ? `${INDENT}» ${text}` : paint.dim(`${INDENT}│ ${text}`)];
    }
    const at = new Date(entry.at);
    const lines = detailOf(entry) ?? narrate(entry, at.getTime());
    const day = lines.length > 0 && lastDay !== at.toDateString() ? [paint.dim(at.toDateString())] : [];
    if (day.length > 0) lastDay = at.toDateString();
    return [
      ...day,
      ...lines.map((line, nth) => `${nth === 0 ? paint.dim(at.toTimeString().slice(0, 8)) : " ".repeat(8)} ${line}`),
    ];
  };
}

/** What a run's own lines leave out. */
function detailOf(entry: TraceEntry): string[] | undefined {
  if (entry.type === "step") return row(entry.id, entry.step, entry.attempt ? `attempt ${entry.attempt}` : "");
  if (entry.type !== "call") return undefined;
  const { role, agent, seconds, inputTokens, outputTokens, costUsd } = entry.call;
  const tokens = inputTokens + outputTokens;
  const facts = [
    formatDuration(seconds * 1000),
    tokens > 0 && `${tokens.toLocaleString("en")} tokens`,
    costUsd !== undefined && `$${costUsd.toFixed(2)}`,
  ];
  return row(entry.id, "call ended", `${role} by ${agent}: ${facts.filter(Boolean).join(", ")}`);
}
