import { plural } from "../../config/plural.ts";
import { shortId } from "../../git/commits.ts";
import { isAncestor } from "../../git/repo.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import { findMilestone } from "../../state/state.ts";
import { findMerged } from "../merged.ts";
import { freeMilestoneName, openMilestone } from "../milestone.ts";
import { findMergedPulls } from "../publish/pulls.ts";
import type { Post } from "./post.ts";
import type { Trunk } from "./trunk.ts";

const PREFIX = "patrol";

/** Opens a fresh milestone if there is none, or if the last one was merged. */
export async function renewIfMerged(post: Post, trunk: Trunk): Promise<void> {
  const { repo, state } = post;
  if (!findMilestone(state)) return openNext(post, trunk, "No milestone was open");
  const overview = await readOverview(repo, state);
  const { milestone, tip, tasks, commits } = overview;
  const hasLanded = tasks.some((task) => task.state === "landed");
  // A fresh milestone would build the plan that waits for approval.
  if (milestone.approval === "waiting") return;
  if (!tip) return hasLanded ? openNext(post, trunk, `${milestone.branch} was deleted`) : undefined;
  if (commits.length === 0) {
    // A history that was rewritten, to take a secret out perhaps, must not live on beneath new fixes.
    const isOff = milestone.name.startsWith(`${PREFIX}-`) && !(await isAncestor(repo.git, tip, trunk.commit));
    return isOff ? openNext(post, trunk, `${trunk.name} no longer has the base of ${milestone.branch}`) : undefined;
  }

  const left = await awaitingReview(post, overview, trunk);
  if (left.length === 0) return openNext(post, trunk, `${milestone.branch} was merged`);
  const isPartlyMerged = tasks.some(({ commit }) => commit && !left.includes(commit));
  if (isPartlyMerged && (await canMove(post, overview, trunk, left))) {
    const why = `${milestone.branch} was merged but for ${plural(left.length, "commit")}, which will land again`;
    await openNext(post, trunk, why, left);
  }
}

export async function openNext(post: Post, trunk: Trunk, why: string, again: string[] = []): Promise<void> {
  const { branch, base } = await openMilestone(post, await freeMilestoneName(post, PREFIX), trunk, again);
  post.emit({ type: "notice", text: `${why}. Cut ${branch} from ${trunk.name} at ${shortId(base)}.` });
}

/** The ids of the branch's commits that the default branch does not have. */
export async function awaitingReview(
  { repo, memory, site }: Post,
  overview: Overview,
  trunk: Trunk,
): Promise<string[]> {
  const { milestone, tip, commits } = overview;
  if (commits.length === 0) return [];
  const github = await site.github();
  const pulls = github ? await findMergedPulls(github, milestone.branch) : [];
  const of = [milestone.base, tip, trunk.commit, ...pulls].join(" ");
  if (memory.merge?.of !== of) {
    const merged = new Set((await findMerged(repo, github, overview, trunk.commit)).map(({ id }) => id));
    memory.merge = { of, unmerged: commits.flatMap(({ id }) => (merged.has(id) ? [] : [id])) };
  }
  return memory.merge.unmerged;
}

/** A person's commit has no task to land it again, and a published one would be in two pull requests. Both stay. */
async function canMove(
  { repo }: Post,
  { milestone, tasks }: Overview,
  { branches }: Trunk,
  left: string[],
): Promise<boolean> {
  if (!left.every((id) => tasks.some(({ commit }) => commit === id))) return false;
  if ([...branches.keys()].some((name) => name.startsWith(`${milestone.branch}-`))) return false;
  const published = branches.get(milestone.branch);
  if (!published) return true;
  // Exit code 1 is a plain no. Anything else means that the published tip is not here to look at.
  return (await repo.git.attempt(["merge-base", "--is-ancestor", left[0] ?? "", published])).code === 1;
}
