import type { Config } from "../config/schema.ts";
import { findCommit, findDefaultBranch, isAncestor, type Repo } from "../git/repo.ts";
import { connectGitHub, type GitHub } from "../trackers/github/connect.ts";
import { NotOnGitHub } from "../trackers/github/locate.ts";
import { type PathRules, pathRules } from "../verify/paths.ts";

export const NO_GITHUB = "no GitHub repository is set up; see tracker.repo";

/** What is guarded. Keep one across scans: it connects to GitHub once. */
export interface Site {
  repo: Repo;
  config: Config;
  rules: PathRules;
  signal?: AbortSignal;
  /** Undefined for a project that is not on GitHub. */
  github(): Promise<GitHub | undefined>;
}

export function openSite(repo: Repo, config: Config, signal?: AbortSignal): Site {
  const { tracker } = config;
  const isLocal = tracker.kind === "files" && !tracker.repo && !tracker.apiUrl;
  let connection: Promise<GitHub | undefined> | undefined = isLocal ? Promise.resolve(undefined) : undefined;
  const github: Site["github"] = () => {
    connection ??= connectGitHub(tracker, repo.root, signal).catch((error) => {
      if (error instanceof NotOnGitHub) return undefined;
      connection = undefined;
      throw error;
    });
    return connection;
  };
  return { repo, config, signal, github, rules: pathRules(config) };
}

export interface Tip {
  ref: string;
  commit: string;
}

/** The default branch, or what was last fetched of it if that is further on. */
export async function defaultTip({ repo, config }: Site): Promise<Tip> {
  const { name, commit, upstream } = await findDefaultBranch(repo, config.defaultBranch);
  const fetched = upstream && (await findCommit(repo.git, upstream));
  const isAhead = upstream && fetched && (fetched === commit || (await isAncestor(repo.git, commit, fetched)));
  return isAhead ? { ref: upstream, commit: fetched } : { ref: `refs/heads/${name}`, commit };
}
