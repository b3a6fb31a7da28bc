import { choice, count, flag, ids, issueNumber, line, required, text } from "./fields.ts";
import type { Ledger } from "./ledger.ts";
import type { Entry } from "./ledger-text.ts";
import { specFields } from "./spec-fields.ts";

const route = required(choice("Route", ["queued", "needs-info", "moderator", "skip"]));
/** `due` is written before the tracker is touched, so that a killed run knows what it still owes. */
const DELIVERY = ["due", "posted", "draft"] as const;

const head = {
  beyondCap: ids("Beyond the cap", /^#\d+$/, "#41, #42"),
  /** Still set after a run that was stopped: some issues have no outcome yet. */
  underWay: flag("Triage under way"),
};

const body = {
  route,
  category: choice("Category", ["injection-attempt", "security-report", "privileged-change", "human-decision"]),
  reason: text("Reason"),
  question: text("Question"),
  /** What triage makes of a reply to the question. */
  assessment: text("Assessment"),
  ...specFields,
  /** The milestone whose `limits.issues` it counts against. */
  milestone: line("Triaged in"),
  /** The issue as triage saw it. */
  revision: line("Revision"),
  commentCount: count("Comments seen"),
  pullRequest: issueNumber("Pull request"),
  label: choice("Label", DELIVERY),
  comment: choice("Question post", DELIVERY),
  draftReason: line("Not posted because"),
  /** The agent gave no usable answer, so a later run tries again. */
  failed: flag("Triage failed"),
  /** A person has read the issue as triage saw it, and sends it to be triaged afresh. */
  cleared: flag("Cleared"),
  planned: flag("Planned"),
  /** Such as `1a2b3c4 on loop/sweep-1`. */
  fixed: line("Fixed by"),
};

export const triageShape = {
  intro: [
    "# Triage",
    "",
    "One outcome for each issue. Delete an entry to have the issue triaged again; notes that you add are kept.",
    "Once an issue is planned, its spec is edited in PLAN.md.",
  ].join("\n"),
  head,
  body,
  ids: /^#\d+$/,
};

export type Triage = Ledger<typeof head, typeof body>;
export type Outcome = Entry<typeof body>;
export type Route = Outcome["route"];

export function issueId(number: number): string {
  return `#${number}`;
}

export function numberOf({ id }: { id: string }): number {
  return Number(id.slice(1));
}
