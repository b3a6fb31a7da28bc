import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { type Commit, listCommits, readCommit } from "../../git/commits.ts";
import { attended, fetchCommits, listRemote } from "../../git/remote.ts";
import { isAncestor, type Repo } from "../../git/repo.ts";
import { absentOn } from "../../trackers/github/answer.ts";
import type { GitHub } from "../../trackers/github/connect.ts";
import { findSourceRemote } from "../source-remote.ts";

/** Untrusted, but for `base` and `trunk`. */
export interface PullRequest {
  number: number;
  title: string;
  body: string;
  author: string;
  /** From the conversation, from reviews, and on lines of the diff. */
  comments: string[];
  head: Commit;
  commits: Commit[];
  /** The tip of the branch that it asks to be merged into. */
  base: Commit;
  /** The tip of the default branch: the only code that `loop/setup.sh` gets. */
  trunk: Commit;
}

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
const sha = z.string().regex(/^[0-9a-f]{40,64}$/);
const pull = z.object({
  title: text,
  body: text,
  user: z.object({ login: z.string() }).nullish(),
  head: z.object({ sha }),
  base: z.object({ ref: z.string(), sha: sha.optional() }),
});
const THREADS = ["issues/{number}/comments", "pulls/{number}/reviews", "pulls/{number}/comments"];

/** Reads a pull request and fetches its commits by their ids, so that no branch, tag or file of the user's changes. */
export async function readPullRequest({ git }: Repo, github: GitHub, number: number): Promise<PullRequest> {
  const found = await github
    .request("GET /repos/{owner}/{repo}/pulls/{number}", { number }, { schema: pull })
    .catch(absentOn(404));
  if (!found) throw new LoopError(`${github.name} has no pull request #${number}. Check the number.`);
  const comments: string[] = [];
  for (const thread of THREADS) {
    const view = { schema: z.object({ body: text }) };
    const items = await github.paginate(`GET /repos/{owner}/{repo}/${thread}`, { number }, view).catch(absentOn(404));
    for (const { body } of items ?? []) comments.push(body);
  }

  const remote = await findSourceRemote(git, github.repo);
  if (!remote) throw new LoopError(`There is no remote to fetch #${number} from. Add one for ${github.name}.`);
  const { branches } = await listRemote(git, remote, attended());
  const fetched = async (id: string | undefined, what: string): Promise<Commit> => {
    if (id) await fetchCommits(git, remote, [id], attended());
    const commit = id && (await readCommit(git, id));
    if (!commit) throw new LoopError(`${remote} lacks ${what}. Check that it is a remote of ${github.name}.`);
    return commit;
  };
  const trunk = await fetched(branches.get(github.repo.defaultBranch), "the default branch");
  const head = await fetched(found.head.sha, `the head of #${number}`);
  const listed = await fetched(branches.get(found.base.ref) ?? found.base.sha, `the base of #${number}`);
  // GitHub's record of the base lags behind the branch; a fork's copy of the branch may lag behind both.
  const recorded = found.base.sha ? await fetched(found.base.sha, `the base of #${number}`) : listed;
  const base = (await isAncestor(git, listed.id, recorded.id)) ? recorded : listed;
  const commits = await listCommits(git, [`${base.id}..${head.id}`]);
  const { title, body, user } = found;
  return { number, title, body, author: user?.login ?? "ghost", comments, head, commits, base, trunk };
}

/** `12`, `#12`, or the address of a pull request of this repository. */
export function parsePullNumber(given: string, github: Pick<GitHub, "name">): number {
  const [, place, number] =
    given.trim().match(/^(?:#|https?:\/\/([^/]+\/[^/]+\/[^/]+)\/pull\/)?([1-9]\d{0,8})(?:[/?#].*)?$/) ?? [];
  if (!number) throw new LoopError(`${JSON.stringify(given)} is not a pull request. Give its number, such as 12.`);
  if (place && place.toLowerCase().replace(/^www\./, "") !== github.name.toLowerCase()) {
    throw new LoopError(`That pull request is not on ${github.name}. Review it in a checkout of its own repository.`);
  }
  return Number(number);
}
