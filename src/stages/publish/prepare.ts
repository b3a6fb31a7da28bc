import { loginSecrets } from "../../agents/login.ts";
import { EXIT, LoopError } from "../../config/errors.ts";
import { createRedactor } from "../../firewall/redact.ts";
import { type Commit, listCommits } from "../../git/commits.ts";
import { attended, fetchCommits } from "../../git/remote.ts";
import { isAncestor } from "../../git/repo.ts";
import type { Git } from "../../git/run.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import { withStore } from "../../verify/scratch.ts";
import { secretsInEnvironment, withWorkshop } from "../../verify/workshop.ts";
import { maskAll } from "../dossier/mask.ts";
import type { Project } from "../milestone.ts";
import { type Destination, findDestination } from "./destination.ts";
import { findLeaks } from "./leaks.ts";
import { type Branch, splitByIssue } from "./per-issue.ts";
import { composePull } from "./pull-text.ts";
import { findPull, type Pull, type PullText } from "./pulls.ts";

/** All that `publish` would do, as data. Preparing it changes nothing outside this machine. */
export interface Publication {
  overview: Overview;
  destination: Destination;
  parcels: Parcel[];
  redact(text: string): string;
}

export interface Parcel extends Branch {
  needsPush: boolean;
  /** Every commit that the remote lacks. Those that are not among `commits` lie beneath the milestone. */
  outgoing: Commit[];
  /** The open pull request, or the closed one that had all of this already. */
  pull: Pull | undefined;
  /** Undefined when no pull request is to be opened or updated. */
  compose: ((current: Pull | undefined) => PullText) | undefined;
}

/** `interrupts` is called only if gates are to run. */
export async function preparePublication(
  project: Project,
  { perIssue, interrupts }: { perIssue: boolean; interrupts(): AbortSignal },
): Promise<Publication> {
  const { repo, config, state } = project;
  const overview = await readOverview(repo, state);
  const { milestone, tip } = overview;
  if (!tip || overview.commits.length === 0) {
    throw new LoopError(`${milestone.branch} has no commits to publish. Make some: maintainer-loop run`, EXIT.workLeft);
  }
  const destination = await findDestination(project);
  const secrets = [...destination.secrets, ...loginSecrets(config), ...secretsInEnvironment(config)];
  const redact = createRedactor(secrets);

  // The store sees commits as a push sends them: no replacement ref or graft hides one.
  return withStore(repo, async ({ git }) => {
    const merged = destination.trunk.commit ? [`^${destination.trunk.commit}`] : [];
    const commits = await listCommits(git, ["--first-parent", `${milestone.base}..${tip}`, ...merged]);
    const whole = commits.length > 0 ? [{ name: milestone.branch, tip, commits }] : [];
    const branches = perIssue
      ? await withWorkshop({ repo, config, secrets, signal: interrupts() }, (workshop) =>
          splitByIssue(workshop, overview, commits, lastPublished(project, destination)),
        )
      : whole;

    const histories = await maskAll(state.progress.all(), secrets);
    const parcels: Parcel[] = [];
    for (const branch of branches) {
      const { isOver, ...standing } = await standingOf(project, destination, branch, git);
      const isSandboxed = config.sandbox.kind !== "none";
      const facts = { state, overview, histories, commits: branch.commits, isWhole: !perIssue, isSandboxed, redact };
      const compose: Parcel["compose"] = (current) => composePull(facts, current);
      parcels.push({ ...branch, ...standing, compose: destination.github && !isOver ? compose : undefined });
    }
    const outgoing = new Map(parcels.flatMap((parcel) => parcel.outgoing.map((commit) => [commit.id, commit])));
    const leaks = await findLeaks(git, state, [...outgoing.values()], secrets);
    if (leaks.length > 0) {
      const advice = "Take it out of that commit, not only of the tip. If it is no secret, push with plain git.";
      throw new LoopError(redact(["Nothing was published.", ...leaks, advice].join("\n")), EXIT.workLeft);
    }
    return { overview, destination, parcels, redact };
  });
}

async function standingOf(
  { repo }: Project,
  { github, targets, trunk, remote }: Destination,
  { name, tip }: Branch,
  git: Git,
): Promise<Pick<Parcel, "needsPush" | "outgoing" | "pull"> & { isOver: boolean }> {
  if (name === trunk.name || targets.some(({ head }) => head === name)) {
    throw new LoopError(
      `${name} is the default branch of ${remote}, which publish never pushes. Make another the default.`,
    );
  }
  const pull = github && (await findPull(github, name));
  if (pull && pull.state !== "open") {
    await fetchCommits(repo.git, remote, [pull.head.sha], attended()).catch(() => {});
    if (await isAncestor(git, tip, pull.head.sha)) return { needsPush: false, outgoing: [], pull, isOver: true };
  }

  const outgoing = new Map<string, Commit>();
  let needsPush = false;
  for (const { address, branches, head = "" } of targets) {
    const there = branches.get(name);
    await fetchCommits(repo.git, address, [there ?? [], branches.get(head) ?? []].flat(), attended());
    if (there && (await isAncestor(git, tip, there))) continue;
    if (there && !(await isAncestor(git, there, tip))) {
      throw new LoopError(
        `${name} on ${remote} has commits that yours lacks, and publish never forces. Bring them in, and publish again:\n` +
          `  git switch ${name}\n  git pull --rebase ${remote} ${name}`,
        EXIT.workLeft,
      );
    }
    needsPush = true;
    const known = [...branches.values(), ...(trunk.commit ? [trunk.commit] : [])].map((id) => `^${id}\n`);
    const lacking = await listCommits(
      git,
      ["--topo-order", "--ignore-missing", "--stdin"],
      `${tip}\n${known.join("")}`,
    );
    for (const commit of lacking) outgoing.set(commit.id, commit);
  }
  return {
    needsPush,
    outgoing: [...outgoing.values()],
    pull: pull?.state === "open" ? pull : undefined,
    isOver: false,
  };
}

/** Where each branch stood when it was last published. A pull request remembers a branch that was deleted since. */
function lastPublished(
  { repo }: Project,
  { targets, github, remote }: Destination,
): (name: string) => Promise<string | undefined> {
  const known = new Map<string, string | undefined>();
  return async (name) => {
    if (!known.has(name)) {
      const target = targets.find(({ branches }) => branches.has(name));
      const tip = target?.branches.get(name) ?? (github && (await findPull(github, name)))?.head.sha;
      if (tip) await fetchCommits(repo.git, target?.address ?? remote, [tip], attended());
      known.set(name, tip);
    }
    return known.get(name);
  };
}
