import { LoopError } from "../../config/errors.ts";
import { clip, oneLine } from "../../firewall/text.ts";
import { moveBranch } from "../../git/branch.ts";
import { type Commit, shortId } from "../../git/commits.ts";
import { readOverview } from "../../state/overview.ts";
import { type Task, taskRef } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { issueId } from "../../state/triage.ts";
import { syncState } from "../session/reconcile.ts";
import type { Session } from "../session/session.ts";
import { type Landed, requireUnshared } from "./landed.ts";
import { type Ejected, replay } from "./replay.ts";

/** The commit that takes the old one's place, or what the task becomes once its commit is gone. */
export type Replacement = { commit: Commit } | { task: Partial<Task> };

/**
 * Replaces or removes a task's commit, and returns the ids of later tasks that have to be built again. The state is
 * written first and the branch moves last, in one step: git wins, so until then a kill leaves every task landed.
 */
export async function rewrite(session: Session, landed: Landed, replacement: Replacement): Promise<string[]> {
  const { repo, state, milestone, emit } = session;
  const { task } = landed;
  emit({ type: "step", id: task.id, step: "gate" });
  const onto = "commit" in replacement ? replacement.commit : landed.parent;
  const { tip, ejected } = await replay(session, landed.later, onto).finally(() => emit({ type: "idle", id: task.id }));
  session.signal.throwIfAborted();
  await requireUnshared(session, landed.commit);

  const backup = taskRef(milestone.name, `before-${task.id}-${shortId(landed.tip)}`);
  await repo.git.text(["update-ref", backup, landed.tip]);
  const comesBack = "task" in replacement && replacement.task.state !== "dropped";
  try {
    for (const each of ejected) await requeue(session, each, comesBack ? [task.id] : []);
    if ("task" in replacement) takeOff(session, task, replacement.task);
    if (!(await moveBranch(repo, milestone.branch, landed.tip, tip.id)))
      throw new LoopError(`${milestone.branch} moved meanwhile, so it was left alone. Try again.`);
  } finally {
    syncState(state, await readOverview(repo, state));
  }

  record(state.progress, task.id, `The branch was rewritten. Its old tip is ${backup}.`);
  emit({ type: "notice", text: `The old tip is kept: git log ${backup}` });
  for (const { task: other, reason } of ejected) {
    const text = `${other.id} will be built again from its old diff, because it ${oneLine(reason, 300)}`;
    record(state.progress, other.id, text);
    emit({ type: "notice", text });
  }
  return ejected.map((each) => each.task.id);
}

async function requeue(session: Session, { task, commit, reason }: Ejected, follows: string[]): Promise<void> {
  await session.repo.git.text(["update-ref", taskRef(session.milestone.name, task.id), commit.id]);
  takeOff(session, task, {
    state: "pending",
    after: [...new Set([...task.after, ...follows])],
    extraAttempts: task.attempts,
    lastFailure: clip(`It had landed, but an earlier commit was changed or removed, and it ${reason}`, 4000),
  });
}

function takeOff({ state }: Session, task: Task, values: Partial<Task>): void {
  state.plan.update(task.id, { commit: undefined, ...values });
  if (task.issue && !task.repairs) state.triage.update(issueId(task.issue), { fixed: undefined });
}
