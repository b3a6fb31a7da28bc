import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../config/errors.ts";
import { type Commit, listCommits, readCommit } from "./commits.ts";
import { isAncestor, type Repo } from "./repo.ts";
import { gitIn } from "./run.ts";

// A run asks after its branch before every step, and starting git costs more than most steps. Commits never change.
const lastTips = new WeakMap<Repo, Commit>();
const lastRanges = new WeakMap<Repo, { range: string; commits: Commit[] }>();

export async function readTip(repo: Repo, branch: string): Promise<Commit> {
  const tip = await findTip(repo, branch);
  if (tip) return tip;
  throw new LoopError(`The branch ${branch} is gone. Restore it, or start afresh: maintainer-loop milestone <name>`);
}

export async function findTip(repo: Repo, branch: string): Promise<Commit | undefined> {
  const [ref, last] = [`refs/heads/${branch}`, lastTips.get(repo)];
  if (last && looseRef(repo, ref) === last.id) return last;
  const tip = await readCommit(repo.git, ref);
  if (tip) lastTips.set(repo, tip);
  return tip;
}

/** The first-parent commits between two commit ids, oldest first. */
export async function commitsBetween(repo: Repo, base: string, tip: string): Promise<Commit[]> {
  if (tip === base) return [];
  const [range, last] = [`${base}..${tip}`, lastRanges.get(repo)];
  const commits = last?.range === range ? last.commits : await listCommits(repo.git, ["--first-parent", range]);
  lastRanges.set(repo, { range, commits });
  return [...commits];
}

/** Compare-and-swap: false if the branch is no longer at `from`. A clean checkout of the branch moves with it. */
export async function moveBranch(repo: Repo, branch: string, from: string, to: string): Promise<boolean> {
  const checkout = await requireCleanCheckout(repo, branch);
  const hasMoved = async (): Promise<boolean> => (await readTip(repo, branch)).id !== from;
  if (checkout && (await hasMoved())) return false;

  const forward = ["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-verify-signatures", to];
  const { code, stderr } = checkout
    ? await gitIn(checkout).attempt(
        (await isAncestor(repo.git, from, to)) ? forward : ["reset", "--quiet", "--keep", to],
      )
    : await repo.git.attempt(["update-ref", "-m", "maintainer-loop", `refs/heads/${branch}`, to, from]);
  if (code === 0) return true;
  if (await hasMoved()) return false;
  throw new LoopError(`Could not move ${branch}: ${stderr}\nThe work is saved. Clear the cause and run again.`);
}

/** The folder where the branch is checked out, if any. Refuses when moving the branch would disturb work there. */
export async function requireCleanCheckout({ git, gitDir }: Repo, branch: string): Promise<string | undefined> {
  if (isBeingRebased(gitDir, branch)) {
    throw new LoopError(`${branch} is being rebased, so it cannot move. Finish or abort the rebase, and run again.`);
  }
  const worktrees = (await git.text(["worktree", "list", "--porcelain", "-z"])).split("\0\0");
  const match = worktrees.find((worktree) => worktree.split("\0").includes(`branch refs/heads/${branch}`));
  const folder = match?.split("\0")[0]?.slice("worktree ".length);
  if (!folder || !existsSync(folder)) return undefined;
  if (await gitIn(folder).text(["status", "--porcelain", "--untracked-files=no"])) {
    throw new LoopError(
      `${branch} is checked out in ${folder} with uncommitted changes, so it cannot move. ` +
        "Commit or stash them, or switch to another branch, and run again.",
    );
  }
  return folder;
}

/** What the ref's own file holds, which overrides packed refs. With a reftable there is no such file. */
function looseRef({ gitDir }: Repo, ref: string): string | undefined {
  try {
    return readFileSync(join(gitDir, ref), "utf8").trimEnd();
  } catch {
    return undefined;
  }
}

// Git lists such a checkout as detached, and the rebase could not finish once its branch had moved.
function isBeingRebased(gitDir: string, branch: string): boolean {
  const linked = join(gitDir, "worktrees");
  const folders = [gitDir, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])];
  return folders
    .flatMap((folder) => ["rebase-merge", "rebase-apply"].map((kind) => join(folder, kind, "head-name")))
    .some((path) => existsSync(path) && readFileSync(path, "utf8").trim() === `refs/heads/${branch}`);
}
