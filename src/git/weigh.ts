import pLimit from "p-limit";
import type { Git } from "./run.ts";

type Weight = { listed: number; bytes: number };

/** How much longer a tree's listing may be than the base's: room for the 5,000 files that one change may have. */
const MAX_LISTING_GROWTH = 5_000_000;
const LIST = ["ls-tree", "-r", "-t", "--long"];
const AT_ONCE = 3;

// Every bundle of a night has the same base.
let lastBase: (Weight & { id: string }) | undefined;

/** A commit whose checkout has far more paths than the base's, or over `maxGrowth` bytes more. */
export async function findHugeCommit(
  git: Git,
  commits: string[],
  base: string,
  maxGrowth: number,
): Promise<string | undefined> {
  const usual = await weighBase(git, base);
  const maxListed = usual.listed + MAX_LISTING_GROWTH;
  let huge: string | undefined;
  await pLimit(AT_ONCE).map(commits, async (commit) => {
    if (huge) return;
    const { code, stdout } = await git.attempt([...LIST, commit], { maxBytes: maxListed });
    const { listed, bytes } = weightOf(stdout);
    if (code !== 0 || listed > maxListed || bytes > usual.bytes + maxGrowth) huge ??= commit;
  });
  return huge;
}

async function weighBase(git: Git, id: string): Promise<Weight> {
  if (lastBase?.id !== id) lastBase = { id, ...weightOf(await git.bytes([...LIST, id])) };
  return lastBase;
}

/** A few small trees that name each other many times make a checkout of any size, so this counts paths. */
function weightOf(listing: Buffer): Weight {
  let bytes = 0;
  for (const [, size] of listing.toString("latin1").matchAll(/^\d+ blob \w+ +(\d+)\t/gm)) bytes += Number(size);
  return { listed: listing.length, bytes };
}
