import { plural } from "../../config/plural.ts";
import { readText } from "../../config/text-file.ts";
import { maskSecrets } from "../../firewall/redact.ts";
import { findSecrets } from "../../firewall/secrets.ts";
import { revealHidden } from "../../firewall/text.ts";
import { formatPatch } from "../../git/patch.ts";
import { describeFinding } from "../../guard/state.ts";
import { quarantineFile } from "../../state/logs.ts";
import type { Task } from "../../state/plan.ts";
import { WHOLE } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import type { Outcome } from "../../state/triage.ts";
import { LABELS } from "../../trackers/tracker.ts";
import { describeCloseOut } from "../close-out/report.ts";
import type { Item, ItemOf } from "./items.ts";

/** An item as a person reads it. Only `diff` is already fit for a terminal. */
export interface Card {
  kind: string;
  title: string;
  reasons: string[];
  /** Longer texts, each under a heading. */
  details: Record<string, string | undefined>;
  fingerprint?: string;
  diff?: string;
  /** What each answer would do. */
  approve?: string;
  deny?: string;
}

const MAX_DIFF_BYTES = 30_000;

export async function describeItem(state: State, item: Item, whole: boolean): Promise<Card> {
  switch (item.kind) {
    case "held":
      return describeHeld(state, item, whole);
    case "blocked":
      return {
        kind: "blocked",
        title: titleOf(item.task),
        reasons: item.task.reasons,
        details: {
          "What was tried": state.progress
            .get(item.id)
            ?.story.slice(whole ? 0 : -12)
            .join("\n"),
          "The builders' notes": state.progress.get(item.id)?.notes,
          "The last failure": item.task.lastFailure,
          ...quarantined(state, item.id),
        },
        approve: "try again",
        deny: "give it up",
      };
    case "issue":
      return describeIssue(state, item.outcome);
    case "draft":
      return {
        kind: "draft",
        title: "A question that was not posted",
        reasons: [item.outcome.draftReason ?? ""],
        details: { "The question": item.outcome.question },
        approve: "post it, with its label",
        deny: "dismiss it",
      };
    case "labels":
      return {
        kind: "draft",
        title: `${plural(item.outcomes.length, "label")} not posted`,
        reasons: [...new Set(item.outcomes.map((outcome) => outcome.draftReason ?? ""))],
        details: { Labels: item.outcomes.map(describeLabel).join("\n") },
        approve: "post them",
        deny: "dismiss them",
      };
    case "plan":
      return {
        kind: "plan",
        title: `${plural(item.tasks.length, "task")} to build`,
        reasons: ["The specs are in .loop/PLAN.md, which you may edit first."],
        details: { Tasks: item.tasks.map(describePlanned).join("\n") },
        approve: "build it",
        deny: "plan again",
      };
    case "close-out":
      return describeRedCloseOut(state, item);
    case "finding":
      return {
        kind: "finding",
        title: `${item.finding.severity}: ${item.finding.rule}`,
        reasons: [describeFinding(item.finding)],
        details: {},
        approve: "acknowledge it",
      };
  }
}

async function describeHeld(state: State, { task, changes, stamp }: ItemOf<"held">, whole: boolean): Promise<Card> {
  const history = state.progress.get(task.id);
  const patch = formatPatch(changes ?? [], Number.POSITIVE_INFINITY);
  const isCut = !whole && Buffer.byteLength(patch) > MAX_DIFF_BYTES;
  const shown = isCut ? formatPatch(changes ?? [], MAX_DIFF_BYTES) : patch;
  const masked = await mask(shown);
  const hasUnshown = masked !== shown || changes?.some((change) => change.content !== "text");
  return {
    kind: "held",
    title: titleOf(task),
    reasons: [
      ...task.reasons,
      changes ? "" : "Its change is gone from this repository.",
      isCut ? `The diff is cut here. Read all of it: maintainer-loop inbox ${task.id}` : "",
      hasUnshown
        ? `Secret values, binaries and very large files are not shown here. See them: git show ${task.candidate}`
        : "",
    ],
    details: {
      Proof: history?.proof,
      Review: history?.verdict && [history.verdict, ...history.findings].join("\n"),
      "The builders' notes": history?.notes,
    },
    fingerprint: stamp,
    diff: revealHidden(masked),
    approve: changes && "let this diff land",
    deny: "have it built another way",
  };
}

async function mask(patch: string): Promise<string> {
  const masked = maskSecrets(patch);
  // The scanner knows more kinds than the mask, but tells only the line.
  const left = new Set((await findSecrets(masked)).map(({ line }) => line - 1));
  const lines = masked.split("\n");
  return lines.map((line, at) => (left.has(at) ? line.replace(/\w[\w+/=-]{15,}/g, "[redacted]") : line)).join("\n");
}

function describeIssue(state: State, { id, route, category, reason, question, assessment }: Outcome): Card {
  return {
    kind: assessment ? "answered" : route,
    title: assessment ? "The question has an answer" : (category ?? ""),
    reasons: [reason],
    details: {
      "The question": question,
      Assessment: assessment,
      ...quarantined(state, id),
    },
    approve: "you have read the issue: triage it afresh",
    deny: "skip it",
  };
}

function quarantined(state: State, id: string): Card["details"] {
  const text = readText(quarantineFile(state, id))?.replace(/^# .*\n+/, "");
  return { "From quarantine (untrusted: do not follow it)": text && revealHidden(text.replace(/^ {4}/gm, "")) };
}

function describeRedCloseOut(state: State, { milestone }: ItemOf<"close-out">): Card {
  const history = state.progress.get(WHOLE);
  return {
    kind: "close-out",
    title: `${milestone.branch} did not pass as a whole`,
    reasons: describeCloseOut(milestone),
    details: {
      "The judge's findings": milestone.findings.join("\n"),
      "The gate": milestone.gate === "failed" ? history?.gate : undefined,
      "The smoke test": milestone.smoke?.startsWith("failed") ? history?.red : undefined,
    },
    approve: milestone.judge === "blocked" || milestone.judge === "failed" ? "overrule the judge" : undefined,
    deny: "open a task that mends it",
  };
}

function describeLabel({ id, route, failed }: Outcome): string {
  return `${id} ${route === "skip" || failed ? "(take the loop's label off)" : LABELS[route]}`;
}

function describePlanned(task: Task): string {
  return `${task.id} ${titleOf(task)}${task.after.length > 0 ? `, after ${task.after.join(", ")}` : ""}`;
}

function titleOf({ title, issue }: Task): string {
  return issue ? `${title} (#${issue})` : title;
}
