import type { Git } from "../git/run.ts";

/** The last commit scanned on each ref. A person scans the local branch and a patrol the remote's. */
export type Tips = Record<string, string>;

/** Arguments of `git log` for what is new at `commit`. Where nothing scanned is left, the last 50 commits. */
export async function unscanned(git: Git, commit: string, tips: Tips): Promise<string[]> {
  const existing = await git.text(["rev-list", "--no-walk", "--ignore-missing", "--stdin"], {
    input: `${Object.values(tips).join("\n")}\n`,
  });
  return existing ? [commit, ...existing.split("\n").map((id) => `^${id}`)] : ["--max-count=50", commit];
}
