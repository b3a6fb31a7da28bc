import { record } from "../../state/progress.ts";
import type { Work } from "../../state/spec-fields.ts";
import { freeTaskId } from "../../state/state.ts";
import { ensureMilestone, type Project } from "../milestone.ts";

/** Queues work that has no issue. A request that is already waiting is not queued twice. */
export async function addTask(project: Project, work: Work): Promise<{ id: string; isNew: boolean }> {
  const { state } = project;
  await ensureMilestone(project);
  const words = (text: string): string => text.replace(/\s+/g, " ");
  return state.plan.change(() => {
    const same = state.plan
      .all()
      .find(
        (task) =>
          task.state !== "landed" &&
          task.state !== "dropped" &&
          task.kind === work.kind &&
          words(task.problem) === words(work.problem),
      );
    if (same) return { id: same.id, isNew: false };
    const id = freeTaskId(state);
    state.plan.put(id, { ...work, state: "pending" });
    record(state.progress, id, "Added at your request.", { title: work.title });
    return { id, isNew: true };
  });
}
