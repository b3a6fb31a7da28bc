import { LoopError } from "../config/errors.ts";
import { type Git, gitIn, NO_HOOKS } from "./run.ts";

/** The user's repository. */
export interface Repo {
  root: string;
  /** Shared by all linked worktrees. */
  gitDir: string;
  objectDir: string;
  objectFormat: string;
  git: Git;
}

const PLAIN_TEXT = ["i18n.commitEncoding=UTF-8", "i18n.logOutputEncoding=UTF-8", "log.showSignature=false"];

export async function openRepo(cwd: string = process.cwd()): Promise<Repo> {
  const asked = ["--show-toplevel", "--git-common-dir", "--git-path", "objects", "--show-object-format"];
  const { code, stdout, stderr } = await gitIn(cwd).attempt(["rev-parse", "--path-format=absolute", ...asked]);
  const [root, gitDir, objectDir, objectFormat] = stdout.toString().split("\n");
  if (code !== 0 || !root || !gitDir || !objectDir || !objectFormat) {
    const reason = stderr.includes("not a git repository") ? "" : `\n${stderr}`;
    throw new LoopError(`${cwd} is not in a git checkout. Run maintainer-loop inside your repository.${reason}`);
  }
  if (root.startsWith("--")) throw new LoopError("This git is too old. Install git 2.38 or later.");
  const git = gitIn(root, {}, [...NO_HOOKS, ...PLAIN_TEXT.flatMap((setting) => ["-c", setting])]);
  return { root, gitDir, objectDir, objectFormat, git };
}

/** The commit that a revision names, if any. */
export function findCommit(git: Git, revision: string): Promise<string | undefined> {
  return git.maybe(["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
}

export async function isAncestor(git: Git, ancestor: string, commit: string): Promise<boolean> {
  return (await git.attempt(["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}

export interface DefaultBranch {
  name: string;
  commit: string;
  /** Such as `refs/remotes/origin/main`. */
  upstream: string | undefined;
}

/** The local branch that milestones are cut from: the configured one, the remote's default, or the usual names. */
export async function findDefaultBranch({ git }: Repo, configured: string | undefined): Promise<DefaultBranch> {
  const format = "--format=%(refname) %(objectname) %(upstream) %(symref)";
  const listing = await git.text(["for-each-ref", format, "refs/heads", "refs/remotes/*/HEAD"]);
  const refs = listing.split("\n").map((line) => line.split(" "));
  const branches = refs.flatMap(([ref, commit = "", upstream]) =>
    ref?.startsWith("refs/heads/") && !ref.startsWith("refs/heads/loop/")
      ? [{ name: ref.slice("refs/heads/".length), commit, upstream: upstream || undefined }]
      : [],
  );
  if (branches.length === 0) throw new LoopError("This repository has no branch with a commit. Make a first commit.");

  const remoteDefaults = refs.flatMap(([, , , target]) => target?.match(/^refs\/remotes\/[^/]+\/(.+)/)?.[1] ?? []);
  const onlyOne = branches.length === 1 ? branches.map(({ name }) => name) : [];
  const names = configured ? [configured] : [...remoteDefaults, "main", "master", "trunk", ...onlyOne];
  const found = names.map((name) => branches.find((branch) => branch.name === name)).find(Boolean);
  if (found) return found;
  const choices = branches.slice(0, 10).map(({ name }) => name);
  throw new LoopError(
    `${configured ? `There is no local branch "${configured}"` : "The default branch is not clear"}. ` +
      `Set defaultBranch in loop/config.yaml to one of: ${choices.join(", ")}.`,
  );
}
