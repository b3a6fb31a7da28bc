import { fetchRefs, listRemote, UNATTENDED } from "../../git/remote.ts";
import { type DefaultBranch, findCommit, findDefaultBranch } from "../../git/repo.ts";
import { findSourceRemote } from "../source-remote.ts";
import type { Post } from "./post.ts";

export interface Trunk extends DefaultBranch {
  ref: string;
  /** The remote's branches. */
  branches: Map<string, string>;
}

/** The default branch as the remote has it now, or the local one if no remote does. Only its tracking ref moves. */
export async function fetchTrunk({ repo, config, site }: Post): Promise<Trunk> {
  const { git } = repo;
  const remote = await findSourceRemote(git, (await site.github())?.repo);
  const { head, branches } = remote
    ? await listRemote(git, remote, UNATTENDED)
    : { head: undefined, branches: new Map() };
  const name = config.defaultBranch ?? head ?? (await findDefaultBranch(repo, undefined)).name;
  if (!remote || !branches.has(name)) {
    return { ...(await findDefaultBranch(repo, name)), ref: `refs/heads/${name}`, branches };
  }
  const ref = `refs/remotes/${remote}/${name}`;
  let commit = await findCommit(git, ref);
  if (!commit || commit !== branches.get(name)) {
    await fetchRefs(git, remote, [`+refs/heads/${name}:${ref}`], UNATTENDED);
    commit = await git.text(["rev-parse", ref]);
  }
  return { name, commit, upstream: ref, ref, branches };
}
