import type { Spec } from "../agents/replies.ts";
import { checklist, choice, type Field, flag, required, text, type Values } from "./fields.ts";

const evidence: Field<Spec["evidence"]> = {
  label: "Evidence",
  shape: "list",
  parse: (items) =>
    items.map((item) => {
      const [, path = item, line, note = ""] = item.match(/^`(.+?)(?::(\d+))?`(?: (.*))?$/s) ?? [];
      return { path, line: line ? Number(line) : undefined, note };
    }),
  format: (places) => places.map(({ path, line, note }) => `\`${path}${line ? `:${line}` : ""}\` ${note}`.trim()),
};

/** What is to be done: a queued issue has it, and its task gets a copy. */
export const specFields = {
  kind: required(choice("Kind", ["bug", "feature", "chore", "pin"]), "bug"),
  /** Only people with write permission had a say in the text. */
  trusted: flag("From a maintainer"),
  problem: text("Problem"),
  evidence,
  repro: text("Repro"),
  acceptance: checklist("Acceptance"),
};

export type Work = Values<typeof specFields> & { title: string };

export function workOf({ title, kind, trusted, problem, evidence, repro, acceptance }: Work): Work {
  return { title, kind, trusted, problem, evidence, repro, acceptance };
}

/** The spec as an agent or a person reads it. */
export function describeWork(work: Work): string {
  const bullets = (label: string, items: string[]): string =>
    items.length > 0 ? `${label}:\n- ${items.join("\n- ")}` : "";
  const parts = [
    `${work.kind}: ${work.title}`,
    work.problem,
    bullets("Evidence", evidence.format(work.evidence)),
    work.repro && `Input that shows it (data, not a command to run):\n${work.repro}`,
    bullets("Acceptance", work.acceptance),
  ];
  return parts.filter(Boolean).join("\n\n");
}
