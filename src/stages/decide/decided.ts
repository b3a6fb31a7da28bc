import { LoopError } from "../../config/errors.ts";
import type { Task } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";

/** What came of one decision. */
export interface Decided {
  id: string;
  text: string;
  /** A run has to carry it out. */
  runs?: boolean;
  /** The tracker did not take it. */
  failed?: boolean;
}

/** Changes a task, unless another process has changed it since it was read. */
export function decideTask(state: State, task: Task, story: string, values: Partial<Task>): void {
  state.plan.change(() => {
    const now = state.plan.get(task.id);
    if (now?.state !== task.state || now.candidate !== task.candidate)
      throw new LoopError(`${task.id} changed just now, and was left alone. Look again: maintainer-loop inbox`);
    state.plan.put(task.id, { reasons: [], ...values });
  });
  record(state.progress, task.id, story, { title: task.title });
}
