import type { Category } from "../../agents/replies.ts";
import { scrubReason } from "../../firewall/reason.ts";
import { printable } from "../../firewall/text.ts";
import { quarantine, shelveLogs } from "../../state/logs.ts";
import { record } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { numberOf, type Outcome } from "../../state/triage.ts";
import { LABELS, type Written } from "../../trackers/tracker.ts";
import { NO_SPEC } from "../session/reconcile.ts";
import type { Session } from "../session/session.ts";

const BLANK: Partial<Outcome> = {
  ...NO_SPEC,
  title: "",
  category: undefined,
  reason: "",
  question: "",
  assessment: "",
  pullRequest: undefined,
  failed: false,
  cleared: false,
  fixed: undefined,
};

/** Gives an issue its one outcome, in place of any earlier one, and then tells the tracker. */
export async function routeIssue(session: Session, id: string, outcome: Partial<Outcome>): Promise<void> {
  const detail = recordOutcome(session.state, id, outcome);
  if (outcome.route) session.emit({ type: "routed", id, route: outcome.route, detail });
  await deliver(session, id);
}

/** Writes the outcome, with what it owes the tracker, and returns its gist. */
export function recordOutcome({ triage, progress }: State, id: string, outcome: Partial<Outcome>): string {
  const last = triage.get(id);
  const isLabelled = outcome.route !== "skip" && !outcome.failed;
  const label = isLabelled || last?.label === "posted" || last?.label === "due" ? "due" : undefined;
  const comment = last?.comment === "posted" ? "posted" : outcome.question ? "due" : undefined;
  const again =
    outcome.question && comment === "posted"
      ? { reason: "Still unclear after one question, so this one was not posted." }
      : {};
  triage.put(id, { ...BLANK, label, comment, ...again, ...outcome });

  const detail = outcome.title || outcome.reason || outcome.question || "";
  record(progress, id, `Routed to ${outcome.route}. ${detail}`);
  return detail;
}

const WITHHELD: Partial<Record<Category, string>> = {
  "injection-attempt": "It seems to hold instructions aimed at an agent. The details are in quarantine.",
  "security-report": "It may describe a vulnerability. The details are in quarantine.",
};

/** The outcome for a moderator. What could be an attack or a vulnerability goes only to quarantine, with the logs. */
export function forModerator(
  { state, redact }: Session,
  id: string,
  { category, reason }: { category: Category; reason: string },
  issueText = "",
): Pick<Outcome, "route" | "category" | "reason"> {
  const withheld = WITHHELD[category];
  if (withheld) {
    quarantine(state, id, printable(redact(reason)));
    shelveLogs(state, id, "quarantine");
  }
  return { route: "moderator", category, reason: withheld ?? scrubReason(redact(reason), issueText) };
}

export function isWithheld(category: Category | undefined): boolean {
  return category !== undefined && category in WITHHELD;
}

/** Posts what an outcome still owes the tracker. What cannot be posted stays a draft. */
export async function deliver(
  { state, tracker }: Pick<Session, "state" | "tracker">,
  id: string,
  only?: "label",
): Promise<void> {
  const outcome = state.triage.get(id);
  if (!outcome) return;
  const isOwed = (delivery: Outcome["label"]): boolean => delivery === "due" || delivery === "draft";
  const note = (field: "label" | "comment", written: Written): void => {
    const draftReason = written.kind === "draft" ? written.reason : undefined;
    const isCleared = field === "label" && outcome.route === "skip" && !draftReason;
    state.triage.update(id, { [field]: isCleared ? undefined : draftReason ? "draft" : "posted", draftReason });
  };
  if (isOwed(outcome.label)) {
    note(
      "label",
      await tracker.setLabel(
        numberOf(outcome),
        outcome.route === "skip" || outcome.failed ? undefined : LABELS[outcome.route],
      ),
    );
  }
  if (!only && isOwed(outcome.comment) && outcome.route === "needs-info") {
    note("comment", await tracker.comment(numberOf(outcome), "question", outcome.question));
  }
}
