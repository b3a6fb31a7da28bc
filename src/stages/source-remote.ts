import type { Git } from "../git/run.ts";
import { parseRemote, type RepoName, sameRepo } from "../trackers/github/locate.ts";

/** The remote of the project itself, which in a fork is not the one that the user pushes to. */
export async function findSourceRemote(git: Git, project: RepoName | undefined): Promise<string | undefined> {
  const rows = [...(await git.text(["remote", "-v"])).matchAll(/^(\S+)\t(.*) \(fetch\)/gm)];
  const ranked = rows.map(([, name = "", url = ""]) => {
    const [named] = parseRemote(name, url);
    const fit = !project || !named ? 1 : sameRepo(named, project) ? 2 : 0;
    return { name, rank: fit * 3 + ["upstream", "origin"].indexOf(name) };
  });
  return ranked.sort((a, b) => b.rank - a.rank)[0]?.name;
}
