import gitUrlParse from "git-url-parse";
import { LoopError } from "../../config/errors.ts";
import type { Config } from "../../config/schema.ts";
import { gitIn } from "../../git/run.ts";
import { apiUrlOf, hostOf, isHosted, storedToken } from "./hosts.ts";

export interface RepoName {
  owner: string;
  name: string;
}

export interface Location {
  host: string;
  apiUrl: string;
  repo: RepoName;
  /** Where the user pushes: their fork, or the same repository. `repo` is absent when the URL names none. */
  push?: { remote: string; repo?: RepoName };
}

/** Neither the settings nor a remote names a repository on GitHub. */
export class NotOnGitHub extends LoopError {}

interface Remote extends RepoName {
  remote: string;
  host: string;
  isSsh: boolean;
}

/** Finds the repository whose issues count, from the settings and the remotes. It makes no request. */
export async function locate(settings: Config["tracker"], root: string): Promise<Location> {
  const git = gitIn(root);
  const [listing, pushDefault] = await Promise.all([
    git.attempt(["remote", "-v"]),
    git.attempt(["config", "remote.pushDefault"]),
  ]);
  const rows = [...listing.stdout.toString().matchAll(/^(\S+)\t(.*) \((fetch|push)\)/gm)];
  const remotesTo = (use: string): Remote[] =>
    rows.flatMap(([, remote = "", url = "", kind]) => (kind === use ? parseRemote(remote, url) : []));
  const fetched = remotesTo("fetch").sort((a, b) => rank(a) - rank(b));
  const source = settings.apiUrl
    ? (fetched.find(({ host }) => host === hostOf(settings.apiUrl ?? "")) ?? fetched[0])
    : await firstOnGitHub(fetched);

  const [owner = source?.owner, name = source?.name] = settings.repo?.split("/") ?? [];
  // The same name on github.com may be a stranger's repository.
  const namesake = fetched.find((other) => !other.isSsh && sameRepo(other, { owner: owner ?? "", name: name ?? "" }));
  if (!owner || !name || (!source && !settings.apiUrl && namesake)) throw notFound(fetched[0]);

  const names = rows.map(([, remote]) => remote);
  const remote = [pushDefault.stdout.toString().trim(), "origin", source?.remote, names[0]].find((candidate) =>
    names.includes(candidate),
  );
  const target = remotesTo("push").find((candidate) => candidate.remote === remote);
  const apiUrl = settings.apiUrl?.replace(/\/$/, "") ?? apiUrlOf(source?.host ?? "github.com");
  return {
    host: hostOf(apiUrl),
    apiUrl,
    repo: { owner, name },
    push: remote ? { remote, repo: target && { owner: target.owner, name: target.name } } : undefined,
  };
}

export function sameRepo(a: RepoName, b: RepoName): boolean {
  return `${a.owner}/${a.name}`.toLowerCase() === `${b.owner}/${b.name}`.toLowerCase();
}

function rank({ remote }: Remote): number {
  return -["origin", "upstream"].indexOf(remote);
}

export function parseRemote(remote: string, url: string): Remote[] {
  try {
    const { protocol, resource, port, owner, name } = gitUrlParse(url);
    const isSsh = !protocol.startsWith("http");
    const host = resource.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, "");
    const suffix = port && !isSsh && Number(port) !== 443 ? `:${port}` : "";
    return host && owner && name ? [{ remote, host: host + suffix, isSsh, owner, name }] : [];
  } catch {
    return [];
  }
}

/** An unknown host could be any forge, so it gets no token until the user has named it as theirs. */
async function firstOnGitHub(remotes: Remote[]): Promise<Remote | undefined> {
  for (const remote of remotes) {
    const { host } = remote;
    if (isHosted(host) || host === process.env.GH_HOST?.toLowerCase() || (await storedToken(host))) return remote;
  }
  return undefined;
}

function notFound(remote: Remote | undefined): NotOnGitHub {
  return new NotOnGitHub(
    remote
      ? `The remote "${remote.remote}" is on ${remote.host}, which is not known to be GitHub. In loop/config.yaml, set tracker.apiUrl: ${apiUrlOf(remote.host)} for GitHub Enterprise, tracker.repo: ${remote.owner}/${remote.name} for an SSH alias of github.com, or tracker.kind: files.`
      : "This repository has no GitHub remote. In loop/config.yaml, set tracker.repo: owner/name, or tracker.kind: files.",
  );
}
