import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { plural } from "../../config/plural.ts";
import { oneLine } from "../../firewall/text.ts";
import type { Stage } from "../../stages/events.ts";
import { lacksPrices } from "../../state/progress.ts";
import { shortName } from "../event-lines.ts";
import { paint, table, tint } from "../print.ts";
import type { Board } from "./board.ts";

export interface Screen {
  columns: number;
  rows: number;
  now: number;
}

export const TICK_MS = 125;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const STAGES: Record<Stage, string> = { triage: "Triage", plan: "Plan", build: "Build", "close-out": "Close-out" };
const BAR = 20;

/** The lines at the foot of the terminal. They never wrap and never fill the window, so they can always be erased. */
export function drawFrame(board: Board, { columns, rows, now }: Screen): string[] {
  const width = Math.max(1, columns - 1);
  const waits = [...board.waits]
    .filter(([, until]) => until > now)
    .sort(([, a], [, b]) => b - a)
    .slice(0, 2)
    .map(([reason, until]) => {
      const time = new Date(until).toLocaleTimeString();
      return paint.yellow(`  Waiting ${clock(until - now + 999)} · ${oneLine(reason, 200)} · until ${time}`);
    });
  const workers = workerLines(board, width, now);
  const room = Math.max(1, rows - 1);
  const free = room - 1 - waits.length;
  const shown =
    workers.length > free && free > 1
      ? [...workers.slice(0, free - 1), paint.dim(`  and ${workers.length - free + 1} more`)]
      : workers;
  const lines = [headline(board, width, now), ...waits, ...shown].slice(0, room);
  return [...(lines.length < room ? [""] : []), ...lines].map((line) => fit(line, width));
}

/** As much as fits. The bar goes first, then the tally, then the words around the spend. */
function headline(
  { stage, total, landed, ended, startedAt, spend, capUsd }: Board,
  width: number,
  now: number,
): string {
  const isCounted = stage === "triage" || stage === "build";
  const [done, all] = [landed + Math.min(ended.size, total), landed + total];
  const filled = Math.round((BAR * done) / Math.max(1, all));
  const bar = isCounted && paint.cyan("━".repeat(filled)) + paint.dim("─".repeat(BAR - filled));
  const count = isCounted && `${done}/${all}`;
  const tally = (["held", "blocked"] as const).flatMap((state) => {
    const number = [...ended.values()].filter((each) => each === state).length;
    return number > 0 ? [`${number} ${tint(state)}`] : [];
  });
  const isUnpriced = spend !== undefined && lacksPrices(spend);
  const cost = spend && (isUnpriced ? plural(spend.calls, "call") : `$${spend.costUsd.toFixed(2)}`);
  const longCost = cost && (isUnpriced ? `${cost}, no price` : `${cost} of $${capUsd}`);
  const name = `${paint.cyan(SPINNER.charAt(Math.floor(now / TICK_MS) % SPINNER.length))} ${paint.bold(stage ? STAGES[stage] : "Starting")}`;
  const join = (start: (string | false)[], facts: (string | undefined)[]): string =>
    [start.filter(Boolean).join(" "), ...facts.filter(Boolean)].join(paint.dim(" · "));
  const elapsed = clock(now - startedAt);
  const fuller = [
    join([name, bar, count], [...tally, elapsed, longCost]),
    join([name, count], [...tally, elapsed, longCost]),
    join([name, count], [elapsed, longCost]),
  ];
  return fuller.find((line) => stringWidth(line) <= width) ?? join([name, count], [elapsed, cost]);
}

function workerLines({ workers, titles }: Board, width: number, now: number): string[] {
  const rows = [...workers]
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([id, { step, attempt, since, action }]) => [
      shortName(id).padEnd(width < 60 ? 0 : 4),
      paint.cyan(attempt > 1 ? `${step} ${attempt}` : step.padEnd(width < 60 ? 0 : 7)),
      ...(width < 60 ? [] : [paint.dim(clock(now - since))]),
      action ? oneLine(action, 200) : paint.dim(oneLine(titles.get(id) ?? "", 200)),
    ]);
  return table(rows, "  ");
}

function fit(line: string, width: number): string {
  if (stringWidth(line) <= width) return line;
  const [start = ""] = wrapAnsi(line, Math.max(1, width - 1), { hard: true, wordWrap: false, trim: false }).split("\n");
  return width > 2 ? `${start}…` : "…";
}

/** Such as `0:07` or `1:05:00`. */
function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (number: number): string => String(Math.floor(number) % 60).padStart(2, "0");
  const minutes = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}`;
  return `${minutes}:${two(seconds)}`;
}
