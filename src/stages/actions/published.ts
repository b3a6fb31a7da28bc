import { listCommits } from "../../git/commits.ts";
import { trailerValues } from "../../git/message.ts";
import type { Repo } from "../../git/repo.ts";
import type { Overview } from "../../state/overview.ts";
import type { Task } from "../../state/plan.ts";
import type { Published } from "../merged.ts";

/** The loop's commits that these revisions have. */
export function findPublished({ git }: Repo, revisions: string[], since: string | undefined): Promise<Published[]> {
  return listCommits(git, ["--grep=Loop-Task:", ...revisions, ...(since ? [`^${since}`] : [])]);
}

/**
 * The landed tasks that the maintainers' version of the branch lacks. Those before the last one that it has were taken
 * out on purpose; later ones landed after they took their copy.
 */
export function findMissing({ commits, tasks }: Overview, theirs: Published[]): { takenOut: Task[]; unseen: Task[] } {
  const landed = commits.flatMap(({ id }) => tasks.filter((task) => task.commit === id));
  const isTheirs = (task: Task): boolean => theirs.some((commit) => isFor(task, commit));
  const seen = landed.findLastIndex(isTheirs) + 1;
  return { takenOut: landed.slice(0, seen).filter((task) => !isTheirs(task)), unseen: landed.slice(seen) };
}

export function isFor({ id, issue }: Task, commit: Published): boolean {
  return trailerValues(commit.message, "Task").includes(id) && (!issue || issuesOf(commit).includes(issue));
}

export function issuesOf({ message }: Published): number[] {
  return trailerValues(message, "Issue").flatMap((value) => (/^[1-9]\d{0,14}$/.test(value) ? [Number(value)] : []));
}

export function milestonesOf({ message }: Published): string[] {
  return trailerValues(message, "Milestone");
}
