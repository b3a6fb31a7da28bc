import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { parseMessage } from "../../git/message.ts";
import { type Task, taskRef } from "../../state/plan.ts";
import type { History } from "../../state/progress.ts";
import { stateIn } from "../../state/state.ts";
import { excerpt } from "../../verify/output.ts";
import { buildCandidate } from "../build/builder.ts";
import { gatePatiently } from "../build/gates.ts";
import { type AttemptEnd, settleAttempt } from "../build/settle.ts";
import { vet } from "../build/vet.ts";
import type { Session } from "../session/session.ts";
import type { Landed } from "./landed.ts";

/** How the last attempt ended, with the task and its history as they would be if that were taken. */
export interface Rebuilt {
  /** `landed` here means ready: its commit stands on the old one's parent, and is on no branch yet. */
  end: AttemptEnd;
  task: Task;
  history: Partial<History>;
}

/**
 * Builds a landed task again, on its commit's parent. The attempts write to a scratch copy of the state, so that the
 * old commit keeps its record and its evidence unless it is really replaced.
 */
export async function rebuild(session: Session, landed: Landed, feedback: string): Promise<Rebuilt> {
  const { repo, store, state, milestone } = session;
  const { id, attempts } = landed.task;
  copyFileSync(state.plan.path, join(store.scratch, "PLAN.md"));
  const { plan, progress } = stateIn(store.scratch);
  const aside: Session = {
    ...session,
    state: { ...state, plan, progress },
    emit: (event) => (event.type === "settled" ? undefined : session.emit(event)),
  };
  progress.put(id, { notes: state.progress.get(id)?.notes ?? "" });
  plan.put(id, {
    state: "pending",
    feedback: [...new Set([...landed.task.feedback, feedback])],
    attempts: attempts + 1,
    extraAttempts: attempts + 1,
  });
  await repo.git.text(["update-ref", taskRef(milestone.name, id), landed.commit.id]);

  const current = (): Task => plan.get(id) ?? landed.task;
  try {
    for (;;) {
      const task = current();
      const end = await attempt(aside, task, landed);
      if (end.kind === "failed") await settleAttempt(aside, task, end);
      if (end.kind !== "failed" || current().state !== "pending")
        return { end, task: current(), history: progress.get(id) ?? {} };
    }
  } finally {
    session.emit({ type: "idle", id });
  }
}

async function attempt(session: Session, task: Task, { commit: old, parent }: Landed): Promise<AttemptEnd> {
  const built = await buildCandidate(session, task, async () => undefined, parent);
  if (built.kind !== "built") return built;
  const [before, after] = [parseMessage(old.message), parseMessage(built.candidate.message)];
  if (built.candidate.tree === old.tree && before.subject === after.subject && before.why === after.why)
    return { kind: "failed", reason: "Nothing changed. Act on what the maintainer said." };
  const vetted = await vet(session, task, built.candidate);
  if (vetted.kind !== "passed") return vetted;

  session.emit({ type: "step", id: task.id, step: "gate" });
  const commit = await session.commit(vetted.candidate);
  const run = await gatePatiently(session, task.id, commit, "gate");
  return run.result === "passed"
    ? { kind: "landed", commit, changes: vetted.changes, gateOutput: excerpt(run.output, 1000) }
    : { kind: "failed", reason: `The gate is red:\n${excerpt(run.output, 2500)}` };
}
