import * as z from "zod";
import { type Commit, listCommits } from "../../git/commits.ts";
import { trailerValues } from "../../git/message.ts";
import type { Repo } from "../../git/repo.ts";
import type { Overview } from "../../state/overview.ts";
import type { Milestone, Task } from "../../state/plan.ts";
import type { GitHub } from "../../trackers/github/connect.ts";

/** A commit that a maintainer has pushed. */
export type Published = Pick<Commit, "id" | "message">;

const PULLS = "GET /repos/{owner}/{repo}/pulls";
const pull = z.object({ number: z.int(), merged_at: z.string().nullish() });
const pullCommit = z.object({ sha: z.string(), commit: z.object({ message: z.string() }) });

/** The loop's commits on the default branch and on pushed loop branches. */
export function findPublished({ git }: Repo, trunk: string, since: string | undefined): Promise<Published[]> {
  return listCommits(git, ["--grep=Loop-Task:", trunk, "--remotes=*/loop/*", ...(since ? [`^${since}`] : [])]);
}

/** The milestone's commits that were merged. A squash may drop the trailers, but its pull request still has them. */
export async function findMerged(
  { git }: Repo,
  github: GitHub,
  { name, branch, base }: Milestone,
  trunk: string,
): Promise<Published[]> {
  const found: Published[] = await listCommits(git, ["--grep=Loop-Task:", trunk, `^${base}`]);
  const params = { head: `${github.repo.owner}:${branch}`, base: github.repo.defaultBranch, state: "closed" };
  const pulls = await github.paginate(PULLS, params, { schema: pull });
  for (const { number } of pulls.filter((each) => each.merged_at)) {
    const commits = await github.paginate(`${PULLS}/{number}/commits`, { number }, { schema: pullCommit });
    found.push(...commits.map(({ sha, commit }) => ({ id: sha, message: commit.message })));
  }
  return found.filter((commit) => milestonesOf(commit).includes(name));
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
