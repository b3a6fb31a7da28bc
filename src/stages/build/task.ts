import { type Commit, readCommit } from "../../git/commits.ts";
import type { Task } from "../../state/plan.ts";
import type { Session } from "../session/session.ts";
import { buildCandidate } from "./builder.ts";
import type { MergeQueue } from "./merge-queue.ts";
import { type AttemptEnd, settleAttempt } from "./settle.ts";
import { vet } from "./vet.ts";
import { whyWithdrawn } from "./withdrawal.ts";

/**
 * Makes attempts at one task until it lands, is held, is withdrawn or has none left. Unless it `mayBuild`, it also
 * ends as soon as there is no candidate.
 */
export async function carryOut(
  session: Session,
  queue: MergeQueue,
  id: string,
  onBegin: () => void,
  mayBuild = true,
): Promise<void> {
  const { plan } = session.state;
  try {
    for (let task = plan.get(id); task?.state === "pending"; task = plan.get(id)) {
      if (!mayBuild && !(await keptCandidate(session, task))) return;
      const end = await attempt(session, queue, task, onBegin);
      await settleAttempt(session, task, end);
      // The scheduler starts it again when those files are free. Rebuilt all at once, all but one would conflict again.
      if (end.kind === "failed" && end.conflicts) return;
    }
  } finally {
    // Cut short, and not charged: the draft or the candidate is kept for the next run.
    if (plan.get(id)?.state === "running") plan.update(id, { state: "pending" });
    session.emit({ type: "idle", id });
  }
}

/** The path from a spec to a commit: build, then policy, proof and review, then the gate on the exact tree. */
async function attempt(session: Session, queue: MergeQueue, task: Task, onBegin: () => void): Promise<AttemptEnd> {
  const begin = async (): Promise<AttemptEnd | undefined> => {
    onBegin();
    const reason = await whyWithdrawn(session, task.id);
    if (reason) return { kind: "withdrawn", reason };
    session.state.plan.update(task.id, { state: "running", reasons: [] });
    return undefined;
  };

  const kept = await keptCandidate(session, task);
  const built = kept
    ? ((await begin()) ?? { kind: "built" as const, candidate: kept })
    : await buildCandidate(session, task, begin);
  if (built.kind !== "built") return built;
  const vetted = await vet(session, task, built.candidate);
  return vetted.kind === "passed" ? queue.land(task, vetted) : vetted;
}

/** A build that finished before a kill, a hold or a reviewer's crash is not paid for again. */
async function keptCandidate({ repo }: Session, task: Task): Promise<Commit | undefined> {
  return task.candidate ? readCommit(repo.git, task.candidate) : undefined;
}
