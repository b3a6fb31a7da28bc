import { existsSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";
import { readText, writeText } from "../../config/text-file.ts";
import { checkQuestion } from "../../firewall/question.ts";
import { findTip, moveBranch } from "../../git/branch.ts";
import { listCommits, shortId } from "../../git/commits.ts";
import { listEntries } from "../../git/diff.ts";
import { findDefaultBranch, isAncestor } from "../../git/repo.ts";
import { entriesFor } from "../../git/store.ts";
import { archive, archiveDir } from "../../state/archive.ts";
import { readOverview } from "../../state/overview.ts";
import { isOpen } from "../../state/plan.ts";
import { findMilestone, type State } from "../../state/state.ts";
import { shortHash } from "../../trackers/conventions.ts";
import { pathRules } from "../../verify/paths.ts";
import { writeReport } from "../close-out/report.ts";
import { copyRefs, type Project } from "../milestone.ts";
import { Refused } from "./foreign-files.ts";
import { type Arrival, adopt, STATE_FILES, withArtifact } from "./read-artifact.ts";

/** Takes in a run's result, and gives the folder in which the earlier state is kept. The caller holds the run lock. */
export function importArtifact(project: Project, path: string, mayArchive: boolean): Promise<string | undefined> {
  return withArtifact(project, path, async (arrival) => {
    await requireSafeSetup(project, arrival);
    removeGrants(arrival);
    const { state } = project;
    const isImported = readText(join(state.dir, "imported")) === stampOf(state);
    if (!isImported && !mayArchive) await requireNothingOpen(project);

    await advanceBranch(project, arrival);
    const isSuperseded = isImported && findMilestone(state)?.name === arrival.milestone.name;
    const archived = isSuperseded ? undefined : await setAside(project);
    await adopt(project, arrival);
    writeText(join(state.dir, "imported"), stampOf(state));
    await writeReport(project);
    return archived;
  });
}

/** `loop/setup.sh` runs outside the sandbox, on the base and on the manifests of whatever is built on. */
async function requireSafeSetup({ repo, config }: Project, { milestone, tip, kept }: Arrival): Promise<void> {
  const { git } = repo;
  const trunk = await findDefaultBranch(repo, config.defaultBranch);
  const trunks = [trunk.commit, trunk.upstream ?? `refs/remotes/origin/${trunk.name}`];
  const contains = await Promise.all(trunks.map((each) => isAncestor(git, milestone.base, each)));
  if (!contains.includes(true) || !(await isAncestor(git, milestone.base, tip)))
    throw new Refused(`has a branch that does not start from ${trunk.name}. Run git pull there first.`);

  const rules = pathRules(config);
  const grounds = [tip, ...[...kept.values()].map((id) => `${id}^@`)];
  const known = [trunk.commit, "--branches=loop/*", `--remotes=*/${trunk.name}`, "--remotes=*/loop/*"];
  for (const { id, parent } of await listCommits(git, [...grounds, "--not", ...known])) {
    const paths = parent ? entriesFor(await listEntries(git, parent, id), "new") : undefined;
    if (!paths || paths.some(({ path }) => rules.protectedAs(path) === "manifest or lockfile")) {
      throw new Refused(
        `has a commit, ${shortId(id)}, that changes a manifest with nobody's approval. If a maintainer pushed it, run git fetch first.`,
      );
    }
  }
}

/** Only the person at this machine vouches for anything. */
function removeGrants({ state: { plan, triage }, kept }: Arrival): void {
  plan.change(() => {
    plan.setHead({ planFeedback: [] });
    if (plan.head()?.judge === "overruled") plan.setHead({ judge: "blocked" });
    for (const { id, candidate } of plan.all()) {
      const grants = { approved: undefined, reviewed: undefined, trusted: false, feedback: [], extraAttempts: 0 };
      plan.put(id, { ...grants, allowanceCents: 0, candidate: candidate === kept.get(id) ? candidate : undefined });
    }
  });
  triage.change(() => {
    for (const { id, question } of triage.all()) {
      const unfit = question && checkQuestion(question).length > 0 ? { question: "", comment: undefined } : {};
      triage.put(id, { cleared: false, trusted: false, ...unfit });
    }
  });
}

async function requireNothingOpen({ repo, state }: Project): Promise<void> {
  if (!findMilestone(state)) return;
  const { milestone, tasks } = await readOverview(repo, state);
  const open = tasks.filter(isOpen).map((task) => task.id);
  if (open.length === 0) return;
  throw new LoopError(
    `${milestone.name} has been worked on here, and has unfinished tasks: ${open.join(", ")}. Nothing was imported.\n` +
      "Finish them with maintainer-loop run, or add --archive to move this state to .loop/archive/.",
  );
}

/** The branch only ever gains commits. */
async function advanceBranch({ repo }: Project, { milestone: { branch }, tip }: Arrival): Promise<void> {
  const local = (await findTip(repo, branch))?.id;
  if (!local) return void (await repo.git.text(["update-ref", `refs/heads/${branch}`, tip, ""]));
  if (await isAncestor(repo.git, tip, local)) return;
  if ((await isAncestor(repo.git, local, tip)) && (await moveBranch(repo, branch, local, tip))) return;
  throw new LoopError(
    `${branch} has commits here that the artifact lacks. Nothing was imported.\n` +
      `Publish it, and the next run builds on yours; or set it aside: git branch -m ${branch} ${branch}-mine`,
  );
}

async function setAside({ repo, state }: Project): Promise<string | undefined> {
  const last = findMilestone(state)?.name;
  if (!last) return undefined;
  let name = last;
  for (let copy = 2; existsSync(archiveDir(state, name)); copy++) name = `${last}.${copy}`;
  await copyRefs(repo, last, `archive/${name}`, state.plan.all());
  archive(state, name);
  return archiveDir(state, name);
}

/** Tells whether anything was decided or done here since the last import. */
function stampOf({ dir }: State): string {
  return shortHash(JSON.stringify(STATE_FILES.map((name) => readText(join(dir, name)))));
}
