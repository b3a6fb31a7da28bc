import type { Config } from "../../config/schema.ts";
import type { Task } from "../../state/plan.ts";
import { lacksPrices, now, record, recordCall, spendOf } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { chooseNext } from "../build/schedule.ts";

/** GitHub's limit. */
const MAX_MATRIX = 256;
/** A job that runs dry halfway has only wasted its money. */
const LEAST_USD = 2;
/** The rest of what is left pays for the landing job's reviews and its judge. */
const MATRIX_PART = 2 / 3;
/** Of the cap, so that one lost job cannot use up the milestone. */
const LARGEST_PART = 1 / 5;

/** Chooses the tasks of the matrix, and gives each a share of what is left to spend, since the jobs cannot talk. */
export function dispatch({ plan, progress }: State, { limits }: Config): string[] {
  // To wait for a file costs a whole run here, so only tasks that have conflicted before take turns.
  const tasks = plan.all().map((task) => (task.extraAttempts > 0 ? task : { ...task, files: [] }));
  // A task that has a candidate needs only the landing job.
  const active = new Set(tasks.flatMap((task) => (task.state === "pending" && task.candidate ? [task.id] : [])));
  const histories = progress.all();
  const pot = (limits.costUsd - spendOf(histories).costUsd) * MATRIX_PART;
  const builds = histories.flatMap(({ calls }) => calls.filter((call) => call.role === "build" && call.agent !== LOST));
  const least = Math.max(LEAST_USD, ...builds.map((call) => call.costUsd ?? 0));
  const most = hasPrices(progress) ? Math.min(MAX_MATRIX, Math.max(1, Math.floor(pot / least))) : MAX_MATRIX;

  const chosen: string[] = [];
  while (pot > 0 && chosen.length < most) {
    const next = chooseNext(tasks, active, () => true);
    if (!next) break;
    active.add(next.id);
    chosen.push(next.id);
  }
  const usd = Math.min(pot / chosen.length, Math.max(least, limits.costUsd * LARGEST_PART));
  plan.change(() => {
    for (const id of chosen) plan.update(id, { allowanceCents: Math.max(1, Math.floor(usd * 100)) });
  });
  return chosen;
}

const LOST = "unknown";

/** Nobody knows what a job without evidence spent, so it counts as all that it was allowed. */
export function chargeUnaccounted({ plan, progress }: State, { id, allowanceCents }: Task, what: string): void {
  const costUsd = hasPrices(progress) ? allowanceCents / 100 : undefined;
  const usage = { seconds: 0, inputTokens: 0, outputTokens: 0, costUsd };
  recordCall(progress, id, { at: now(), role: "build", agent: LOST, ...usage });
  record(progress, id, what);
  plan.update(id, { allowanceCents: 0 });
}

function hasPrices(progress: State["progress"]): boolean {
  return !lacksPrices(spendOf(progress.all()));
}
