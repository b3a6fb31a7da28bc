import { EXIT, LoopError } from "../config/errors.ts";
import { findCommit } from "./repo.ts";
import type { Git, GitOptions } from "./run.ts";

/** What a remote has, as it says now. Remote-tracking branches only know what it had once. */
export interface RemoteRefs {
  /** The name of its default branch, if that exists. */
  head: string | undefined;
  branches: Map<string, string>;
}

/** Nobody is there to answer a prompt, or to notice a connection that hangs. */
export const UNATTENDED: GitOptions = { timeoutMs: 10 * 60_000 };

/** Lets ssh and credential helpers ask, where there is somebody to ask. */
export function attended(): GitOptions {
  if (!process.stdin.isTTY) return UNATTENDED;
  return { keepTerminal: true, env: { GIT_TERMINAL_PROMPT: process.env.GIT_TERMINAL_PROMPT ?? "1" } };
}

export async function findPushRemote(git: Git): Promise<string | undefined> {
  const [listing, pushDefault] = await Promise.all([git.text(["remote"]), git.maybe(["config", "remote.pushDefault"])]);
  const names = listing.split("\n").filter(Boolean);
  return [pushDefault, "origin", "upstream"].find((name) => name && names.includes(name)) ?? names[0];
}

/** `remote` is a name or a URL. */
export async function listRemote(git: Git, remote: string, options: GitOptions): Promise<RemoteRefs> {
  const listing = await reach(git, ["ls-remote", "--symref"], remote, ["HEAD", "refs/heads/*"], options);
  const rows = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  const branches = new Map(rows.map(([, id = "", name = ""]) => [name, id]));
  const head = listing.match(/^ref: refs\/heads\/(.+)\tHEAD$/m)?.[1];
  return { head: head && branches.has(head) ? head : undefined, branches };
}

/** Gets the commits that are missing here. No ref changes, not even FETCH_HEAD. */
export async function fetchCommits(git: Git, remote: string, ids: string[], options: GitOptions): Promise<void> {
  const found = await Promise.all(ids.map((id) => findCommit(git, id)));
  const missing = ids.filter((_, at) => !found[at]);
  if (missing.length > 0) await fetchRefs(git, remote, missing, options);
}

/** Fetches these refspecs and nothing else, whatever the user's settings add. */
export async function fetchRefs(git: Git, remote: string, refspecs: string[], options: GitOptions): Promise<void> {
  const only = ["--no-tags", "--no-prune", "--refmap=", "--no-write-fetch-head", "--no-recurse-submodules"];
  await reach(git, ["fetch", "--quiet", "--no-auto-gc", ...only], remote, refspecs, options);
}

/** Text in which no URL has its user part, which may be a token. */
export function withoutUser(text: string): string {
  return text.replace(/(?<=:\/\/)[^/\s]{1,4096}@/g, "").replace(/^[^\s/:@]{1,256}@(?=[^\s/:]{1,256}:)/, "");
}

async function reach(git: Git, verb: string[], remote: string, refs: string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await git.attempt([...verb, "--end-of-options", remote, ...refs], options);
  if (code === 0) return stdout.toString();
  throw new LoopError(
    `Could not read from ${withoutUser(remote)}: ${withoutUser(stderr)}\nCheck the network and git's credentials, and run again.`,
    EXIT.transient,
  );
}
