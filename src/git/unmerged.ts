import { type Commit, listCommits, readCommit } from "./commits.ts";
import { listEntries } from "./diff.ts";
import { trailerValues } from "./message.ts";
import { rebaseTree, type Store, writeCommit } from "./store.ts";

/** The most commits of the default branch that one change is looked for in. */
const MAX_CANDIDATES = 50;
const MAX_PATHS = 100;

/**
 * The commits from `base` to `tip` that `trunk` has in no form: not merged, rebased, picked or squashed. When in
 * doubt, a commit counts as not merged, which loses nothing.
 */
export async function findUnmerged(store: Store, base: string, tip: string, trunk: string): Promise<Commit[]> {
  const { git } = store;
  const own = await listCommits(git, ["--first-parent", tip, `^${base}`, `^${trunk}`]);
  const since = [trunk, `^${tip}`];
  const news = own.length > 0 ? await listCommits(git, since) : [];
  if (news.length === 0) return own;
  const named = new Set(news.flatMap(({ message }) => tasksOf(message)));

  const unmerged: Commit[] = [];
  for (const [at, commit] of [...own.entries()].reverse()) {
    const fork = (await git.maybe(["merge-base", commit.id, trunk])) ?? base;
    const from = (parent: string): Promise<Commit> => writeCommit(store, { ...commit, parent });
    const squash = await findBringer(store, await from(fork), since);
    // Their sum is also found in a squash of fewer commits, if a later one only takes something back.
    const tails = squash ? await Promise.all(own.slice(1, at + 1).map(({ parent }) => from(parent))) : [];
    if (squash && (await Promise.all(tails.map((tail) => has(store, squash, tail)))).every(Boolean)) break;
    const isNamed = tasksOf(commit.message).some((task) => named.has(task));
    if (!isNamed && !(await findBringer(store, commit, since))) unmerged.unshift(commit);
  }
  return unmerged;
}

/** A squash keeps the trailers, also when the maintainer has edited the change. */
function tasksOf(message: string): string[] {
  const [milestone, ...others] = new Set(trailerValues(message, "Milestone"));
  return milestone && others.length === 0 ? trailerValues(message, "Task").map((task) => `${milestone} ${task}`) : [];
}

/** The commit in `range` that has this change while its parent has not. What came later may have edited it again. */
async function findBringer(store: Store, change: Commit, range: string[]): Promise<string | undefined> {
  const entries = await listEntries(store.git, change.parent, change.id);
  // Whichever commit completes the change touches one of its paths.
  const paths = entries.flatMap(({ path }) => (path.includes("\n") ? [] : [path])).slice(0, MAX_PATHS);
  const listing = ["--literal-pathspecs", "rev-list", "--reverse", "--first-parent", "--stdin", ...range];
  const touching = paths.length > 0 ? await store.git.text(listing, { input: `--\n${paths.join("\n")}\n` }) : "";
  for (const id of touching.split("\n").filter(Boolean).slice(0, MAX_CANDIDATES)) {
    if ((await has(store, id, change)) && !(await has(store, `${id}^`, change))) return id;
  }
  return undefined;
}

async function has(store: Store, revision: string, change: Commit): Promise<boolean> {
  const commit = await readCommit(store.git, revision);
  const rebased = commit && (await rebaseTree(store, change, commit));
  return rebased?.kind === "clean" && rebased.tree === commit?.tree;
}
