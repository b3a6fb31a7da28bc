import { EXIT, LoopError } from "../config/errors.ts";
import { attended, withoutUser } from "./remote.ts";
import type { Repo } from "./repo.ts";
import { gitIn } from "./run.ts";

/**
 * The only code that pushes: one commit to one loop branch, as a fast-forward. The user's credentials and pre-push
 * hook apply; their settings that would send more, or ask the server for more, do not.
 */
export async function pushCommit(repo: Repo, remote: string, commit: string, branch: string): Promise<void> {
  if (!branch.startsWith("loop/")) throw new Error(`${branch} is not a loop branch.`);
  const settings = [`remote.${remote}.mirror=false`, "push.pushOption="].flatMap((setting) => ["-c", setting]);
  const git = gitIn(repo.root, { LC_ALL: process.env.LC_ALL }, settings);
  const only = ["--no-follow-tags", "--recurse-submodules=no", "--end-of-options"];
  // The hook may be a whole test suite, so there is no time limit.
  const options = { ...attended(), timeoutMs: undefined };
  const { code, stdout, stderr } = await git.attempt(
    ["push", ...only, remote, `${commit}:refs/heads/${branch}`],
    options,
  );
  if (code === 0) return;
  const said = withoutUser(`${stdout}\n${stderr}`.trim().slice(-4000));
  throw new LoopError(
    `Could not push ${branch} to ${remote}:\n${said}\nClear the cause and publish again: nothing is done twice.`,
    EXIT.workLeft,
  );
}
