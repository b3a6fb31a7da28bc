import { requireCleanCheckout } from "../../git/branch.ts";
import { removeLandedRefs } from "../session/reconcile.ts";
import type { Session } from "../session/session.ts";
import { createMergeQueue } from "./merge-queue.ts";
import { chooseNext, describeWait, isBuildable } from "./schedule.ts";
import { settleTask } from "./settle.ts";
import { carryOut } from "./task.ts";

/** Takes every task that can be built to its end. `only` narrows that to some of them. */
export async function build(session: Session, only?: string[]): Promise<void> {
  const { state, config, halted } = session;
  const isWanted = (id: string): boolean => !only || only.includes(id);
  state.plan.change(() => {
    for (const task of state.plan.all()) {
      if (task.behind && task.state === "blocked")
        state.plan.update(task.id, { state: "pending", behind: false, reasons: [] });
    }
  });
  const total = state.plan.all().filter((task) => isBuildable(task) && isWanted(task.id)).length;
  if (total === 0) return;
  await requireCleanCheckout(session.repo, session.milestone.branch);
  const landed = state.plan.all().filter((task) => task.state === "landed").length;
  session.emit({ type: "stage", stage: "build", total, landed });

  const queue = createMergeQueue(session);
  const active = new Set<string>();
  const waiting = new Set<string>();
  let wake = (): void => {};
  const start = (id: string): void => {
    const leave = (set: Set<string>): void => {
      set.delete(id);
      wake();
    };
    active.add(id);
    waiting.add(id);
    void carryOut(session, queue, id, () => leave(waiting))
      .catch(session.stop)
      .finally(() => [waiting, active].forEach(leave));
  };
  // Few tasks wait for a slot at a time, so that a review is never far back in the line.
  const admit = (): void => {
    while (!halted.aborted && waiting.size < config.jobs) {
      const next = chooseNext(state.plan.all(), active, isWanted);
      if (!next) return;
      start(next.id);
    }
  };

  for (;;) {
    try {
      admit();
    } catch (error) {
      session.stop(error);
    }
    if (active.size === 0) break;
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }
  await session.together([removeLandedRefs(session.repo, state)]);

  const tasks = state.plan.all();
  for (const task of tasks.filter(({ id, state }) => state === "pending" && isWanted(id))) {
    const reason = describeWait(task, tasks);
    if (reason) settleTask(session, task, { state: "blocked", behind: true, reasons: [reason] });
  }
}
