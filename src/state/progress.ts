import type { Usage } from "../agents/call.ts";
import { choice, type Field, line, list, text } from "./fields.ts";
import type { Ledger } from "./ledger.ts";
import type { Entry } from "./ledger-text.ts";

/** The id of work that belongs to no one issue or task. */
export const WHOLE = "Milestone";

export interface Call extends Usage {
  at: string;
  role: string;
  agent: string;
  seconds: number;
}

const CALL = /^(\S+) (\w+) by (\S+): ([\d.]+) s, (\d+) tokens in, (\d+) out, (?:\$(\d+(?:\.\d+)?)|no price)$/i;

const calls: Field<Call[]> = {
  label: "Calls",
  shape: "list",
  parse: (items) =>
    items.map((item) => {
      const [, at = "", role = "", agent = "", ...numbers] = item.match(CALL) ?? [];
      if (!at)
        throw new Error(`has "${item}", which is not a call. Spend is counted from this list: put notes elsewhere.`);
      const [seconds = 0, inputTokens = 0, outputTokens = 0, costUsd] = numbers.map((n) => (n ? Number(n) : undefined));
      return { at, role, agent, seconds, inputTokens, outputTokens, costUsd };
    }),
  format: (values) =>
    values.map(({ at, role, agent, seconds, inputTokens, outputTokens, costUsd }) => {
      const tokens = `${Math.round(inputTokens)} tokens in, ${Math.round(outputTokens)} out`;
      const price = costUsd === undefined ? "no price" : `$${costUsd.toFixed(4)}`;
      return `${at} ${role} by ${agent}: ${seconds.toFixed(1)} s, ${tokens}, ${price}`;
    }),
};

const head = { milestone: line("Milestone") };

const body = {
  /** Decisions and dead ends, each after its time. */
  story: list("Story"),
  notes: text("Builder notes"),
  proof: line("Proof"),
  red: text("Output without the fix"),
  verdict: choice("Review", ["pass", "pass-with-notes", "block"]),
  findings: list("Findings"),
  gate: text("Gate output"),
  calls,
};

export const progressShape = {
  intro: "# Progress\n\nWhat was tried, what was seen and what it cost. Times are UTC. Notes that you add are kept.",
  head,
  body,
  ids: /^(?:[T#]\d+|Milestone)$/,
};

export type Progress = Ledger<typeof head, typeof body>;
export type History = Entry<typeof body>;

export function now(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}

/** Adds a line to a story, along with any evidence. */
export function record(progress: Progress, id: string, what: string, evidence: Partial<History> = {}): void {
  progress.change(() =>
    progress.put(id, { story: [...(progress.get(id)?.story ?? []), `${now()} ${what}`], ...evidence }),
  );
}

export function recordCall(progress: Progress, id: string, call: Call): void {
  progress.change(() => progress.put(id, { calls: [...(progress.get(id)?.calls ?? []), call] }));
}

export interface Spend {
  calls: number;
  /** Calls whose agent reported no price. */
  unpriced: number;
  costUsd: number;
  inputTokens: number;
  outputTokens: number;
}

/** Then spend shows nothing and bounds nothing. Before the first call, prices are assumed. */
export function lacksPrices({ calls, unpriced }: Spend): boolean {
  return calls > 0 && unpriced === calls;
}

export function spendOf(histories: Pick<History, "calls">[]): Spend {
  const all = histories.flatMap((history) => history.calls);
  const sum = (of: (call: Call) => number): number => all.reduce((total, call) => total + of(call), 0);
  return {
    calls: all.length,
    unpriced: sum((call) => (call.costUsd === undefined ? 1 : 0)),
    costUsd: Number(sum((call) => call.costUsd ?? 0).toFixed(4)),
    inputTokens: sum((call) => call.inputTokens),
    outputTokens: sum((call) => call.outputTokens),
  };
}
