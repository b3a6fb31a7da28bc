import * as z from "zod";
import type { Api } from "../../trackers/github/api.ts";
import type { GitHub } from "../../trackers/github/connect.ts";

const PULLS = "/repos/{owner}/{repo}/pulls";

const pull = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string(),
  merged_at: z.string().nullish(),
  title: z.string(),
  body: z.string().nullish(),
  head: z.object({ sha: z.string().regex(/^[0-9a-f]{40,64}$/) }),
  base: z.object({ ref: z.string() }),
});
const pullCommit = z
  .object({ sha: z.string(), commit: z.object({ message: z.string() }) })
  .transform(({ sha, commit }) => ({ id: sha, message: commit.message }));

export type Pull = z.output<typeof pull>;

export interface PullText {
  title: string;
  body: string;
}

/** The branch's open pull request, or else its newest. */
export async function findPull(github: GitHub, branch: string, api: Api = github): Promise<Pull | undefined> {
  const pulls = await listPulls(github, branch, api);
  return pulls.find(({ state }) => state === "open") ?? pulls[0];
}

/** The numbers of the branch's pull requests that were merged into the default branch. */
export async function findMergedPulls(github: GitHub, branch: string): Promise<number[]> {
  const pulls = await listPulls(github, branch, github);
  return pulls.flatMap(({ number, merged_at, base }) =>
    merged_at && base.ref === github.repo.defaultBranch ? [number] : [],
  );
}

export function listPullCommits(github: GitHub, number: number): Promise<z.output<typeof pullCommit>[]> {
  return github.paginate(`GET ${PULLS}/{number}/commits`, { number }, { schema: pullCommit });
}

/** Opens the pull request or brings it up to date. `compose` gets it as it is now, since a person may have edited it. */
export async function offerPull(
  github: GitHub,
  branch: string,
  compose: (current: Pull | undefined) => PullText,
): Promise<{ pull: Pull; action: "opened" | "updated" | "unchanged" }> {
  const findOpen = async (api?: Api): Promise<Pull | undefined> => {
    const found = await findPull(github, branch, api);
    return found?.state === "open" ? found : undefined;
  };
  const open = await findOpen();
  const text = compose(open);
  if (open) {
    if (text.title === open.title && text.body === open.body) return { pull: open, action: "unchanged" };
    await github.request(`PATCH ${PULLS}/{number}`, { number: open.number, ...text });
    return { pull: open, action: "updated" };
  }
  // A request whose answer was lost may have worked, and then another is refused.
  const answer = await github
    .request(
      `POST ${PULLS}`,
      { ...text, head: headOf(github, branch), base: github.repo.defaultBranch },
      { mayRepeat: async (look) => !(await findOpen(look)) },
    )
    .catch(async (error) => (await findOpen().catch(() => undefined)) ?? Promise.reject(error));
  return { pull: pull.safeParse(answer).data ?? pull.parse(await findOpen()), action: "opened" };
}

function listPulls(github: GitHub, branch: string, api: Api): Promise<Pull[]> {
  const query = { head: headOf(github, branch), state: "all", sort: "created", direction: "desc" };
  return api.paginate(`GET ${PULLS}`, query, { schema: pull, cacheAs: "own-pulls" });
}

function headOf({ push, repo }: GitHub, branch: string): string {
  return `${(push ?? repo).owner}:${branch}`;
}
