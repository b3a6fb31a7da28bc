import { LoopError } from "../../config/errors.ts";
import { attended, fetchCommits, findPushRemote, listRemote, type RemoteRefs, withoutUser } from "../../git/remote.ts";
import { findDefaultBranch } from "../../git/repo.ts";
import { connectGitHub, type GitHub } from "../../trackers/github/connect.ts";
import { loginAdvice } from "../../trackers/github/hosts.ts";
import { NotOnGitHub, parseRemote } from "../../trackers/github/locate.ts";
import type { Project } from "../milestone.ts";
import { findSourceRemote } from "../source-remote.ts";

/** Where a branch goes, and what is there now. */
export interface Destination {
  remote: string;
  /** A remote may have several push URLs. `address` is for git, and `shown` for people. */
  targets: (RemoteRefs & { address: string; shown: string })[];
  /** The project's default branch, as its own remote has it. */
  trunk: { name: string; commit: string | undefined };
  /** Where the pull request is opened. Undefined when there is to be none. */
  github: GitHub | undefined;
  secrets: string[];
}

export async function findDestination(project: Project): Promise<Destination> {
  const { repo, config } = project;
  const { git } = repo;
  const connection = await connect(project);
  const remote = connection?.push?.remote ?? (await findPushRemote(git));
  if (!remote) throw new LoopError("This repository has no remote. Add one: git remote add origin <url>");
  const urls = (await git.text(["remote", "get-url", "--push", "--all", "--", remote])).split("\n");
  const github = connection && urls.some((url) => mayBeOn(connection, url)) ? connection : undefined;
  if (github && !github.tokenSource) {
    throw new LoopError(`A pull request needs a token. ${loginAdvice(github.apiUrl)}\nOr push with plain git.`);
  }

  const fetchUrl = await git.text(["remote", "get-url", "--", remote]);
  const targets: Destination["targets"] = [];
  for (const url of urls) {
    const address = url === fetchUrl ? remote : url;
    targets.push({ address, shown: withoutUser(url), ...(await listRemote(git, address, attended())) });
  }
  const source = (github && (await findSourceRemote(git, github.repo))) ?? remote;
  const home = source !== remote ? { address: source, ...(await listRemote(git, source, attended())) } : targets[0];
  const name = github?.repo.defaultBranch ?? home?.head ?? (await findDefaultBranch(repo, config.defaultBranch)).name;
  const commit = home?.branches.get(name);
  if (home && commit) await fetchCommits(git, home.address, [commit], attended());
  if (github && home?.branches.size === 0) {
    throw new LoopError(
      `${remote} is empty, so the loop's branch would become its default. First: git push ${remote} ${name}`,
    );
  }
  const passwords = urls.flatMap((url) => url.match(/^https?:\/\/[^/:@]*:([^/]+)@/)?.[1] ?? []);
  return { remote, targets, trunk: { name, commit }, github, secrets: [...(connection?.secrets ?? []), ...passwords] };
}

async function connect({ repo, config }: Project): Promise<GitHub | undefined> {
  if (config.tracker.kind === "files") return undefined;
  return connectGitHub(config.tracker, repo.root).catch((error) =>
    error instanceof NotOnGitHub ? undefined : Promise.reject(error),
  );
}

/** Only a URL that names another server says no: an SSH alias such as `work` or `github.com-work` could be anything. */
function mayBeOn(github: GitHub, url: string): boolean {
  const [parsed] = parseRemote("", url);
  if (!parsed) return true;
  const [there, here] = [parsed.host, github.host].map((host) => host.replace(/:\d+$/, ""));
  return there === here || (parsed.isSsh && /^[^.]*$|github/.test(parsed.host));
}
