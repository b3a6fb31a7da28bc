import type { Task } from "../../state/plan.ts";
import { isOpen } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { issueId, numberOf } from "../../state/triage.ts";
import type { Project } from "../milestone.ts";
import { recordOutcome } from "../triage/route.ts";
import { takeLabelOff } from "./post.ts";

/** Drops a task that is not on the branch. Its issue is skipped, unless another task still serves it. */
export async function giveUpTask(project: Project, task: Task, reason: string): Promise<string> {
  const { state } = project;
  markDropped(state, task, reason);
  const isServed = state.plan.all().some((other) => other.issue === task.issue && other.state !== "dropped");
  if (!task.issue || task.repairs || isServed) return "Dropped.";
  return `Dropped. ${await giveUpIssue(project, issueId(task.issue), reason)}`;
}

export async function giveUpIssue(project: Project, id: string, reason: string): Promise<string> {
  const { state } = project;
  // With no revision on record, a reporter cannot undo the decision by editing the issue.
  recordOutcome(state, id, { route: "skip", reason, revision: undefined });
  for (const task of state.plan.all()) {
    if (task.issue === numberOf({ id }) && isOpen(task)) markDropped(state, task, reason);
  }
  return `${id} is skipped from now on.${await takeLabelOff(project, id)}`;
}

export function markDropped(state: State, { id, title }: Task, reason: string): void {
  state.plan.update(id, { state: "dropped", reasons: [reason], commit: undefined, behind: false });
  record(state.progress, id, `Now dropped. ${reason}`, { title });
}
