import type { Commit } from "../git/commits.ts";
import { isAncestor, type Repo } from "../git/repo.ts";
import { findUnmerged } from "../git/unmerged.ts";
import type { Overview } from "../state/overview.ts";
import type { GitHub } from "../trackers/github/connect.ts";
import { withStore } from "../verify/scratch.ts";
import { findMergedPulls, listPullCommits } from "./publish/pulls.ts";

/** A commit that a maintainer has pushed. It need not be in this repository. */
export type Published = Pick<Commit, "id" | "message">;

/**
 * The commits of the milestone's branch that `trunk` has in some form. A pull request also has those that were added on
 * another machine, and covers a squash that has edits and no trailers.
 */
export async function findMerged(
  repo: Repo,
  github: GitHub | undefined,
  { milestone: { base, branch }, tip = base, commits }: Overview,
  trunk: string,
): Promise<Published[]> {
  const unmerged = await withStore(repo, (store) => findUnmerged(store, base, tip, trunk));
  const merged: Published[] = commits.filter(({ id }) => !unmerged.some((commit) => commit.id === id));
  // GitHub's word counts only once the fetch has caught up with it.
  if (!github || (await isAncestor(repo.git, trunk, tip))) return merged;
  for (const number of await findMergedPulls(github, branch)) merged.push(...(await listPullCommits(github, number)));
  return merged;
}
