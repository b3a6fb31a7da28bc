import { LoopError } from "../config/errors.ts";
import type { Repo } from "./repo.ts";
import type { Git } from "./run.ts";

export interface Commit {
  id: string;
  tree: string;
  /** The first parent; empty for a root commit. */
  parent: string;
  message: string;
}

/** The commits that `git log` selects with these arguments, oldest first. `input` is for `--stdin`. */
export async function listCommits(git: Git, selection: string[], input?: string): Promise<Commit[]> {
  const log = await git.text(["log", "-z", "--reverse", "--no-notes", "--format=%H %T %P%n%B", ...selection, "--"], {
    input,
  });
  return log.split("\0").flatMap((entry) => {
    const end = entry.indexOf("\n");
    const [id, tree = "", parent = ""] = entry.slice(0, Math.max(end, 0)).split(" ");
    return id ? [{ id, tree, parent, message: entry.slice(end + 1) }] : [];
  });
}

export async function readCommit(git: Git, revision: string): Promise<Commit | undefined> {
  const [commit] = await listCommits(git, ["-1", "--ignore-missing", "--end-of-options", revision]);
  return commit;
}

export function shortId(id: string): string {
  return id.slice(0, 7);
}

export type Committer = (commit: Omit<Commit, "id">, env?: Record<string, string>) => Promise<Commit>;

const SIGNING_TIMEOUT_MS = 30_000;

/** Makes commits in the user's name, signed if theirs are. Tries once now, so that a fault shows before any spend. */
export async function openCommitter({ git }: Repo, sample: Commit): Promise<Committer> {
  const signs = (await git.text(["config", "--type=bool", "--default=false", "commit.gpgSign"])) === "true";
  const commit: Committer = async ({ tree, parent, message }, env) => {
    const args = ["commit-tree", signs ? "-S" : "--no-gpg-sign", "-p", parent, tree];
    const { code, stdout, stderr } = await git.attempt(args, { input: message, env, timeoutMs: SIGNING_TIMEOUT_MS });
    if (code === 0) return { id: stdout.toString().trim(), tree, parent, message };
    if (/identity unknown|empty ident|auto-detect/.test(stderr)) {
      throw new LoopError(
        'Git has no identity to commit with. Set one:\n  git config user.name "Your Name"\n  git config user.email you@example.com',
      );
    }
    const remedy =
      "commit.gpgSign is on, and an unattended run cannot ask for a passphrase. Unlock the key in its agent.";
    throw new LoopError(`Could not ${signs ? "sign" : "make"} a commit: ${stderr}${signs ? `\n${remedy}` : ""}`);
  };
  await commit({ tree: sample.tree, parent: sample.id, message: "Check that commits can be made\n" });
  return commit;
}
