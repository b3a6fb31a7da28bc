import * as z from "zod";
import { moveBranch } from "../../git/branch.ts";
import { type Commit, listCommits, shortId } from "../../git/commits.ts";
import { trailerValues } from "../../git/message.ts";
import { findCommit, findDefaultBranch, isAncestor } from "../../git/repo.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import { TASK_ID, type Task, taskRef } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { findMilestone, freeTaskId, type State } from "../../state/state.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import type { GitHub } from "../../trackers/github/connect.ts";
import { freeMilestoneName, openMilestone, type Project } from "../milestone.ts";
import { NO_SPEC, syncState } from "../reconcile.ts";

type Published = Pick<Commit, "id" | "message">;

const PREFIX = "actions-";

/**
 * Brings the last run's state into line with what maintainers have pushed and merged since, which always wins, and
 * opens a milestone if one is due.
 */
export async function catchUp(project: Project, github: GitHub, runNumber: string): Promise<void> {
  const { repo, config, state } = project;
  const trunk = await findDefaultBranch(repo, config.defaultBranch);
  const last = findMilestone(state) && (await readOverview(repo, state));
  const since = last ? [`^${last.milestone.base}`] : [];
  const elsewhere = await listCommits(repo.git, ["--grep=Loop-Task:", trunk.commit, "--remotes=*/loop/*", ...since]);
  const merged = last ? await findMerged(project, github, last, trunk.commit) : [];
  if (last) {
    syncState(state, last);
    // What was published issue by issue is theirs too, merged or not.
    const theirs =
      merged.length > 0 ? [...merged, ...elsewhere.filter((commit) => isOf(last.milestone.name, commit))] : [];
    if (merged.length > 0) await keepOnlyMerged(project, last, theirs);
    else await followPushed(project, last, trunk.commit);
    dropFixed(state, last.milestone.name, [...elsewhere, ...merged], theirs);
  }

  // With nothing to merge and nothing to do, a milestone that is at its cap would never end.
  const isSpent = last && last.beyondCap.length > 0 && state.plan.all().every((task) => task.state === "dropped");
  if (!last || merged.length > 0 || isSpent) {
    const name = `${PREFIX}${runNumber}`;
    await openMilestone(project, name === last?.milestone.name ? await freeMilestoneName(project, name) : name);
  }
  rememberFixed(state, [...elsewhere, ...merged]);
}

/** The milestone's commits as the default branch got them. A squash may drop the trailers, but its pull request has them. */
async function findMerged(
  { repo }: Project,
  github: GitHub,
  { milestone }: Overview,
  trunk: string,
): Promise<Published[]> {
  const pull = z.object({ number: z.int(), merged_at: z.string().nullish() });
  const commit = z.object({ sha: z.string(), commit: z.object({ message: z.string() }) });
  const head = `${github.repo.owner}:${milestone.branch}`;
  const params = { head, base: github.repo.defaultBranch, state: "closed" };
  const found: Published[] = await listCommits(repo.git, [trunk, `^${milestone.base}`]);
  for (const { number, merged_at } of await github.paginate("GET /repos/{owner}/{repo}/pulls", params, {
    schema: pull,
  })) {
    const route = "GET /repos/{owner}/{repo}/pulls/{number}/commits";
    const commits = merged_at ? await github.paginate(route, { number }, { schema: commit }) : [];
    found.push(...commits.map(({ sha, commit: { message } }) => ({ id: sha, message })));
  }
  return found.filter((each) => isOf(milestone.name, each));
}

async function keepOnlyMerged(project: Project, last: Overview, merged: Published[]): Promise<void> {
  const { milestone, tip = milestone.base } = last;
  const keptUpTo = await takeBackMissing(project, last, merged);
  await moveBranch(project.repo, milestone.branch, tip, keptUpTo ?? milestone.base);
  // The branch may still hold a commit that was left out, and git would call its task landed.
  for (const { id, state } of project.state.plan.all()) if (state === "dropped") project.state.plan.remove(id);
}

async function followPushed(project: Project, last: Overview, trunk: string): Promise<void> {
  const { repo, state } = project;
  const { milestone, tip = milestone.base } = last;
  const pushed = await findCommit(repo.git, `refs/remotes/origin/${milestone.branch}`);
  if (!pushed || (await isAncestor(repo.git, pushed, tip))) return;
  const base = (await repo.git.maybe(["merge-base", pushed, trunk])) ?? milestone.base;
  const theirs = await listCommits(repo.git, [pushed, `^${base}`]);
  await takeBackMissing(project, last, theirs);
  for (const commit of theirs) await freeIdsOf(project, milestone.name, commit);
  await moveBranch(repo, milestone.branch, tip, pushed);
  state.plan.setHead({ base });
}

/**
 * Of the landed tasks that the maintainers' version lacks, those before the last one that it has were taken out on
 * purpose. Later ones they had not seen, and these land again with no builder. Gives that last commit.
 */
async function takeBackMissing(
  { repo, state }: Project,
  last: Overview,
  theirs: Published[],
): Promise<string | undefined> {
  const landed = last.commits.flatMap(({ id }) => last.tasks.filter((task) => task.commit === id));
  const isTheirs = (task: Task): boolean => theirs.some((commit) => isFor(task, commit));
  const lastSeen = landed.findLastIndex(isTheirs);
  for (const [at, task] of landed.entries()) {
    if (isTheirs(task)) continue;
    if (task.issue) state.triage.update(issueId(task.issue), { fixed: undefined });
    if (at < lastSeen) {
      state.plan.update(task.id, {
        state: "dropped",
        commit: undefined,
        reasons: ["A maintainer took its commit out."],
      });
    } else {
      await repo.git.text(["update-ref", taskRef(last.milestone.name, task.id), task.commit ?? ""]);
      state.plan.update(task.id, { state: "pending", commit: undefined, candidate: task.commit });
    }
  }
  return landed[lastSeen]?.commit;
}

/** A maintainer's machine numbers its new tasks without knowing of ours. */
async function freeIdsOf({ repo, state }: Project, milestone: string, commit: Published): Promise<void> {
  const { plan, progress } = state;
  for (const id of trailerValues(commit.message, "Task").filter((each) => TASK_ID.test(each))) {
    const ours = plan.get(id);
    if (!progress.get(id)) record(progress, id, "Landed on a maintainer's machine.");
    if (!ours || isFor(ours, commit)) continue;
    const next = freeTaskId(state);
    await repo.git.attempt(["update-ref", taskRef(milestone, next), taskRef(milestone, id)]);
    plan.change(() => {
      plan.put(next, ours);
      plan.remove(id);
      for (const task of plan.all())
        plan.put(task.id, { after: task.after.map((each) => (each === id ? next : each)) });
    });
    record(progress, next, `Renumbered from ${id}.`);
  }
}

/** Ends unfinished tasks that a maintainer has finished: in this milestone and merged, or in one of their own. */
function dropFixed({ plan, triage }: State, milestone: string, commits: Published[], merged: Published[]): void {
  for (const task of plan.all().filter(({ state, repairs }) => state !== "landed" && state !== "dropped" && !repairs)) {
    const fix = commits.find((commit) => {
      const [of = ""] = trailerValues(commit.message, "Milestone");
      if (of === milestone) return merged.includes(commit) && isFor(task, commit);
      // An issue may have several tasks, and they keep their ids from one of our milestones to the next.
      return of.startsWith(PREFIX) ? isFor(task, commit) : issuesOf(commit).includes(task.issue ?? 0);
    });
    if (!fix) continue;
    plan.change(() => {
      plan.remove(task.id);
      for (const { id, after } of plan.all()) plan.put(id, { after: after.filter((each) => each !== task.id) });
    });
    if (task.issue && !plan.all().some(({ issue }) => issue === task.issue))
      triage.update(issueId(task.issue), alreadyFixed(fix));
  }
}

/** Git's own memory, which outlasts every artifact. Triage forgets those of these issues that are closed. */
function rememberFixed({ triage }: State, commits: Published[]): void {
  triage.change(() => {
    for (const commit of commits) {
      for (const id of issuesOf(commit).map(issueId)) if (!triage.get(id)) triage.put(id, alreadyFixed(commit));
    }
  });
}

function alreadyFixed({ id, message }: Published): Partial<Outcome> {
  const fixed = `${shortId(id)} on loop/${trailerValues(message, "Milestone")[0] ?? ""}`;
  return { ...NO_SPEC, route: "skip", reason: `Already fixed by ${fixed}.`, fixed };
}

function isOf(milestone: string, { message }: Published): boolean {
  return trailerValues(message, "Milestone").includes(milestone);
}

function isFor({ id, issue }: Task, commit: Published): boolean {
  return trailerValues(commit.message, "Task").includes(id) && (!issue || issuesOf(commit).includes(issue));
}

function issuesOf({ message }: Published): number[] {
  return trailerValues(message, "Issue").flatMap((value) => (/^[1-9]\d{0,14}$/.test(value) ? [Number(value)] : []));
}
