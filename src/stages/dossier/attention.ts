import { existsSync } from "node:fs";
import { shortId } from "../../git/commits.ts";
import { quarantineFile } from "../../state/logs.ts";
import type { Overview } from "../../state/overview.ts";
import type { Task } from "../../state/plan.ts";
import { WHOLE } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import { describeCloseOut } from "../report.ts";
import { isWithheld } from "../route.ts";
import type { DossierCommit } from "./dossier.ts";

/** Something that a person should decide, or look at before they push. */
export interface Concern {
  kind:
    | "held"
    | "blocked"
    | "failed"
    | "plan"
    | "moderator"
    | "answered"
    | "draft"
    | "unproven"
    | "rewritten"
    | "flaky";
  /** A task, an issue, a commit or a step. */
  id: string;
  title: string;
  reasons: string[];
}

/** Even the category stays out: on a public page it would point at the vulnerability. */
export const WITHHELD = "Withheld. Read it with maintainer-loop inbox.";

export function isInQuarantine(state: State, subject: Task | Outcome): boolean {
  if ("route" in subject) return subject.route === "moderator" && isWithheld(subject.category);
  const outcome = subject.issue ? state.triage.get(issueId(subject.issue)) : undefined;
  return (outcome !== undefined && isInQuarantine(state, outcome)) || existsSync(quarantineFile(state, subject.id));
}

/** What waits for a decision. */
export function waitingConcerns(state: State, { milestone, tasks, issues, closeOut }: Overview): Concern[] {
  const concerns: Concern[] = [];
  if (closeOut === "failed") {
    const reasons = [describeCloseOut(milestone).join(" "), ...milestone.findings];
    concerns.push({ kind: "failed", id: "Close-out", title: "The branch did not pass as a whole", reasons });
  }
  if (milestone.approval === "waiting")
    concerns.push({ kind: "plan", id: "Plan", title: "Nothing is built until you approve the plan", reasons: [] });
  for (const task of tasks) {
    if (task.state !== "held" && task.state !== "blocked") continue;
    const { title, reasons } = isInQuarantine(state, task) ? { title: WITHHELD, reasons: [] } : task;
    concerns.push({ kind: task.state, id: task.id, title, reasons });
  }
  for (const issue of issues) {
    const add = (kind: Concern["kind"], title: string, ...reasons: string[]): number =>
      concerns.push({ kind, id: issue.id, title, reasons });
    if (issue.cleared) continue;
    if (issue.route === "moderator")
      add("moderator", "It needs a person", isInQuarantine(state, issue) ? WITHHELD : issue.reason);
    else if (issue.assessment) add("answered", "The question was answered", issue.assessment);
    else if (issue.comment === "draft") add("draft", "A question was not posted", issue.question);
  }
  return concerns;
}

/** What has landed, and deserves a closer look than the rest. */
export function commitConcerns({ progress }: State, commits: DossierCommit[]): Concern[] {
  const concerns: Concern[] = [];
  for (const { id, subject, task, proof, evidence } of commits) {
    const add = (kind: Concern["kind"], reason: string): number =>
      concerns.push({ kind, id: shortId(id), title: subject, reasons: [reason] });
    if (!task) add("unproven", "The loop did not make this commit, so it has not proven or reviewed it.");
    else if (!proof || proof === "none") add("unproven", "No test proves this change.");
    if (task && (!evidence || evidence.rewritten))
      add("rewritten", "The runner has no record of this very commit. Check it with maintainer-loop verify.");
  }
  const flakes = progress.get(WHOLE)?.story.filter((line) => line.includes("The gate is flaky")) ?? [];
  const reasons = flakes.map((line) => line.replace(/^\S+ The gate is flaky: i/, "I"));
  return [
    ...concerns,
    ...(flakes.length > 0 ? [{ kind: "flaky" as const, id: "Gate", title: "The gate is flaky", reasons }] : []),
  ];
}
