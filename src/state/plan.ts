import { choice, commitId, count, flag, ids, issueNumber, line, list, required, text, type Values } from "./fields.ts";
import type { Ledger } from "./ledger.ts";
import type { Entry } from "./ledger-text.ts";
import { specFields } from "./spec-fields.ts";

export const TASK_ID = /^T\d+$/;
const state = required(choice("State", ["pending", "running", "landed", "held", "blocked", "dropped"]));

const head = {
  name: required(line("Milestone")),
  base: required(commitId("Base")),
  /** Set by `run --approve-plan`: nothing is built while it waits. */
  approval: choice("Plan approval", ["waiting", "given"]),
  /** The tasks that the approval is about, and what the maintainer said with `deny plan`. */
  submitted: ids("Approval covers", TASK_ID, "T1, T2"),
  planFeedback: list("Plan feedback"),
  /** The tip that the close-out results below belong to. */
  closedAt: commitId("Closed out at"),
  gate: choice("Final gate", ["passed", "failed"]),
  smoke: choice("Smoke", ["passed", "failed", "failed-on-base", "none"]),
  culprit: commitId("Smoke broken by"),
  judge: choice("Judge", ["passed", "blocked", "failed", "overruled"]),
  findings: list("Judge findings"),
};

const body = {
  state,
  /** Why it is held, blocked or dropped. */
  reasons: list("Because"),
  issue: issueNumber("Issue"),
  after: ids("After", TASK_ID, "T1, T2"),
  files: list("Files"),
  ...specFields,
  /** A repair task names the commit that broke the smoke test. */
  repairs: commitId("Repairs"),
  commit: commitId("Commit"),
  /** Failed attempts so far, and how many are granted beyond `limits.attempts`. */
  attempts: count("Failed attempts"),
  extraAttempts: count("Extra attempts"),
  lastFailure: text("Last failure"),
  /** What the maintainer said with `deny` or `revise`. */
  feedback: list("Feedback"),
  /** The builder has had its one more attempt after a hold. */
  warned: flag("Warned"),
  /** Blocked only until the tasks that it follows have landed. */
  behind: flag("Behind"),
  /** A finished build that has been neither refused nor landed. */
  candidate: commitId("Candidate"),
  /** On GitHub Actions: what its matrix job may spend. It stands until that job is accounted for. */
  allowanceCents: count("Allowance in cents"),
  /** Fingerprints of a diff: the one that is held, the one a person approved, the one the reviewer passed. */
  fingerprint: line("Fingerprint"),
  approved: line("Approved"),
  reviewed: line("Reviewed"),
  /** Fingerprints of the diffs that a person sent back. */
  denied: list("Denied"),
};

export const planShape = {
  intro: [
    "# Plan",
    "",
    "The tasks of this milestone, in order. You may edit, reorder or delete them, and notes that you add are kept.",
    "Git decides what has landed.",
  ].join("\n"),
  head,
  body,
  ids: TASK_ID,
};

export type Plan = Ledger<typeof head, typeof body>;
export type Task = Entry<typeof body>;
export type TaskState = Task["state"];
export type Milestone = Values<typeof head> & { branch: string };

/** Whether anything is left to do or to decide about the task. */
export function isOpen({ state }: Pick<Task, "state">): boolean {
  return state !== "landed" && state !== "dropped";
}

export function branchOf(milestone: string): string {
  return `loop/${milestone}`;
}

/** Where a task's latest draft or candidate is kept. */
export function taskRef(milestone: string, task: string): string {
  return `refs/loop/${milestone}/${task}`;
}
