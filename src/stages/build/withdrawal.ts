import type { TaskState } from "../../state/plan.ts";
import { issueId } from "../../state/triage.ts";
import { LABELS } from "../../trackers/tracker.ts";
import type { Session } from "../session/session.ts";

/**
 * Whether a person has taken the task back, in PLAN.md or on the tracker. Asked before building and before landing,
 * and of a task that is `expected` to be in another state.
 */
export async function whyWithdrawn(
  { state, tracker }: Session,
  id: string,
  expected: TaskState = "pending",
): Promise<string | undefined> {
  const issue = state.plan.get(id)?.issue;
  const head = issue ? await tracker.head(issue) : undefined;
  const task = state.plan.get(id);
  if (!task) return "It was deleted from PLAN.md.";
  if (task.state !== expected && task.state !== "running") return `It was set to ${task.state} in PLAN.md.`;
  if (!issue || task.repairs) return undefined;
  if (!head) return `Issue #${issue} was deleted or transferred.`;
  if (!head.open) return `Issue #${issue} was closed.`;
  const outcome = state.triage.get(issueId(issue));
  if (outcome && outcome.route !== "queued") return `Issue #${issue} is routed to ${outcome.route} in TRIAGE.md.`;
  return outcome?.label === "posted" && !head.labels.includes(LABELS.queued)
    ? `The label ${LABELS.queued} was taken off #${issue}.`
    : undefined;
}
