import { isOpen } from "../../state/plan.ts";
import { issueId } from "../../state/triage.ts";
import { LABELS, type Tracker } from "../../trackers/tracker.ts";
import { describeWait } from "../build/schedule.ts";
import { settleTask } from "../build/settle.ts";
import { whyWithdrawn } from "../build/withdrawal.ts";
import { plan } from "../plan.ts";
import type { Session } from "../session/session.ts";
import { triage } from "../triage/triage.ts";
import { chargeUnaccounted, dispatch } from "./allowance.ts";

/** The planning job. It holds the token that writes to issues, so it runs none of the project's scripts. */
export async function planMatrix(session: Session): Promise<string[]> {
  const { state, config } = session;
  for (const task of state.plan.all()) {
    if (task.allowanceCents > 0) chargeUnaccounted(state, task, "The run that built it never finished.");
    // Nobody opens an inbox here, so the tracker is also where a held or blocked task is ended.
    const reason = isOpen(task) && (await whyWithdrawn(session, task.id, task.state));
    if (reason) settleTask(session, task, { state: "dropped", reasons: [reason] });
  }
  await triage({ ...session, tracker: withoutTakenIssues(session) });
  await plan(session);

  const tasks = state.plan.all();
  state.plan.change(() => {
    for (const task of tasks.filter((each) => each.state === "pending"))
      state.plan.update(task.id, { reasons: [describeWait(task, tasks) ?? []].flat() });
  });
  return dispatch(state, config);
}

/** A maintainer who clears an issue at home swaps its label for `loop:queued`. Triaging it here would swap it back. */
function withoutTakenIssues({ tracker, state }: Session): Tracker {
  return {
    ...tracker,
    listOpen: async () =>
      (await tracker.listOpen()).map((head) => {
        const route = state.triage.get(issueId(head.number))?.route;
        const isTaken = (route === "moderator" || route === "needs-info") && head.labels.includes(LABELS.queued);
        return isTaken ? { ...head, labels: [...head.labels, LABELS[route]] } : head;
      }),
  };
}
