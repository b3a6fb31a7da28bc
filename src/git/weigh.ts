import type { Git } from "./run.ts";

/** How much longer a tree's listing may be than the base's: room for the 5,000 files that one change may have. */
const MAX_LISTING_GROWTH = 5_000_000;

/** The first commit whose checkout has far more paths than the base's, or over `maxGrowth` bytes more. */
export async function findHugeCommit(
  git: Git,
  commits: string[],
  base: string,
  maxGrowth: number,
): Promise<string | undefined> {
  const usual = await weigh(git, base);
  const maxListed = usual.listed + MAX_LISTING_GROWTH;
  for (const commit of commits) {
    const { listed, bytes } = await weigh(git, commit, maxListed);
    if (listed > maxListed || bytes > usual.bytes + maxGrowth) return commit;
  }
  return undefined;
}

/** A few small trees that name each other many times make a checkout of any size, so this counts paths. */
async function weigh(git: Git, commit: string, maxBytes?: number): Promise<{ listed: number; bytes: number }> {
  const { code, stdout } = await git.attempt(["ls-tree", "-r", "-t", "--long", commit], { maxBytes });
  const sizes = [...stdout.toString().matchAll(/^\d+ blob \w+ +(\d+)\t/gm)];
  return {
    listed: code === 0 ? stdout.length : Number.POSITIVE_INFINITY,
    bytes: sizes.reduce((sum, [, size]) => sum + Number(size), 0),
  };
}
