import { commitsBetween, findTip } from "../git/branch.ts";
import type { Commit } from "../git/commits.ts";
import { trailerValues } from "../git/message.ts";
import type { Repo } from "../git/repo.ts";
import { isOpen, type Milestone, type Task } from "./plan.ts";
import { type Spend, spendOf } from "./progress.ts";
import { activeRun, requireMilestone, type State } from "./state.ts";
import { numberOf, type Outcome } from "./triage.ts";

/** The milestone as it stands: the state files, corrected by git. */
export interface Overview {
  milestone: Milestone;
  /** Undefined once the branch has been deleted. */
  tip: string | undefined;
  /** Everything on the branch since its base, people's commits too. */
  commits: Commit[];
  tasks: Task[];
  issues: Outcome[];
  beyondCap: string[];
  spend: Spend;
  running: boolean;
  closeOut: "passed" | "failed" | "due";
  complete: boolean;
}

export async function readOverview(repo: Repo, state: State): Promise<Overview> {
  const milestone = requireMilestone(state);
  const running = activeRun(state) !== undefined;
  // Read before git: a task that lands in between is then found landed, not lost.
  const planned = state.plan.all();
  const tip = (await findTip(repo, milestone.branch))?.id;
  const commits = tip ? await commitsBetween(repo, milestone.base, tip) : [];
  const landed = landedTasks(commits, milestone.name);
  const tasks = planned.map((task): Task => {
    const commit = landed.get(task.id);
    if (commit) return { ...task, state: "landed", commit };
    const isStale = (task.state === "landed" && tip !== undefined) || (task.state === "running" && !running);
    return isStale ? { ...task, state: "pending", commit: undefined } : task;
  });
  const issues = state.triage.all();
  const hasWork = tasks.some((task) => task.state === "landed");
  const closeOut = hasWork ? closeOutAt(milestone, tip ?? milestone.closedAt) : "passed";
  const hasStarted = state.progress.all().length > 0 || tasks.length > 0;
  const isDone = !tasks.some(isOpen);
  const isTriaged =
    !state.triage.head()?.underWay && unplanned(issues, tasks).length === 0 && !issues.some((issue) => issue.failed);
  return {
    milestone,
    tip,
    commits,
    tasks,
    issues,
    beyondCap: state.triage.head()?.beyondCap ?? [],
    spend: spendOf(state.progress.all()),
    running,
    closeOut,
    complete: hasStarted && isTriaged && isDone && closeOut === "passed",
  };
}

/** Queued issues that never had a task. One whose task a person deleted is not among them. */
export function unplanned(issues: Outcome[], tasks: Task[]): Outcome[] {
  const covered = new Set(tasks.flatMap((task) => (task.state === "dropped" ? [] : [task.issue])));
  return issues
    .filter((issue) => issue.route === "queued" && !issue.planned && !covered.has(numberOf(issue)))
    .sort((a, b) => numberOf(a) - numberOf(b));
}

function landedTasks(commits: Commit[], milestone: string): Map<string, string> {
  // After a rebase, the range may hold an earlier milestone's commits, with the same task ids.
  const own = commits.filter(({ message }) => trailerValues(message, "Milestone").every((name) => name === milestone));
  return new Map(own.flatMap(({ id, message }) => trailerValues(message, "Task").map((task) => [task, id])));
}

function closeOutAt({ closedAt, gate, smoke, judge }: Milestone, tip: string | undefined): Overview["closeOut"] {
  if (!closedAt || closedAt !== tip) return "due";
  const passed =
    gate === "passed" && (smoke === "passed" || smoke === "none") && (judge === "passed" || judge === "overruled");
  return passed ? "passed" : "failed";
}
