import pLimit from "p-limit";
import type { State } from "../../state/state.ts";
import { createMergeQueue } from "../build/merge-queue.ts";
import { describeWait } from "../build/schedule.ts";
import { carryOut } from "../build/task.ts";
import { closeOut } from "../close-out/close-out.ts";
import type { Session } from "../session/session.ts";
import { type Delivery, receive } from "./deliveries.ts";
import { requireSetUp } from "./set-up.ts";

/** The landing job: every candidate goes through policy, proof, a fresh review and the gate, as if it were new. */
export async function landBundles(session: Session, deliveries: Delivery[]): Promise<void> {
  const { state, config } = session;
  for (const delivery of deliveries) await receive(session, delivery);
  requireSetUp(state);

  const queue = createMergeQueue(session);
  // With all at once, nothing would land until every proof had run. This fills the reviews, the proofs and the gates.
  const fewAtATime = pLimit(config.jobs + 2 * config.gateJobs);
  const land = async (id: string): Promise<void> => {
    session.signal.throwIfAborted();
    await carryOut(session, queue, id, () => {}, false);
  };
  const tried = new Set<string>();
  // Commits that land a second time may follow one another, so this goes in waves.
  for (let ready = findReady(state, tried); ready.length > 0; ready = findReady(state, tried)) {
    session.emit({ type: "stage", stage: "build", total: ready.length });
    for (const id of ready) tried.add(id);
    await session.together(ready.map((id) => fewAtATime(() => land(id))));
  }
  await closeOut(session);
}

function findReady({ plan }: State, tried: Set<string>): string[] {
  const tasks = plan.all();
  return tasks.flatMap((task) =>
    task.state === "pending" && task.candidate && !tried.has(task.id) && !describeWait(task, tasks) ? [task.id] : [],
  );
}
