import { isChangelog } from "../../git/changelog.ts";
import type { Task } from "../../state/plan.ts";

export function isBuildable(task: Task): boolean {
  return task.state === "pending" || (task.state === "blocked" && task.behind);
}

/** The first pending task whose predecessors have landed and whose files no active task is changing. */
export function chooseNext(tasks: Task[], active: Set<string>, isWanted: (id: string) => boolean): Task | undefined {
  const landed = new Set(tasks.flatMap((task) => (task.state === "landed" ? [task.id] : [])));
  const busy = new Set(tasks.flatMap((task) => (active.has(task.id) ? task.files : [])));
  return tasks.find(
    ({ id, state, after, files }) =>
      state === "pending" &&
      !active.has(id) &&
      isWanted(id) &&
      after.every((other) => landed.has(other)) &&
      !files.some((file) => busy.has(file) && !isChangelog(file)),
  );
}

/** Why a task cannot start, if a task that it follows is the reason. */
export function describeWait({ after }: Task, tasks: Task[]): string | undefined {
  const unmet = after.flatMap((id) => {
    const state = tasks.find((task) => task.id === id)?.state;
    if (state === "landed") return [];
    return [
      `${id}, which ${state === undefined ? "is not in the plan" : state === "pending" ? "has not landed" : `is ${state}`}`,
    ];
  });
  return unmet.length > 0 ? `It follows ${unmet.join(", and ")}.` : undefined;
}
