import { moveBranch } from "../../git/branch.ts";
import { listCommits, shortId } from "../../git/commits.ts";
import { trailerValues } from "../../git/message.ts";
import { findCommit, findDefaultBranch, isAncestor } from "../../git/repo.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import { isOpen, TASK_ID, type Task, taskRef } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { findMilestone, freeTaskId, type State } from "../../state/state.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import type { GitHub } from "../../trackers/github/connect.ts";
import { markDropped } from "../decide/give-up.ts";
import { findMerged, type Published } from "../merged.ts";
import { freeMilestoneName, openMilestone, type Project } from "../milestone.ts";
import { NO_SPEC, syncState } from "../session/reconcile.ts";
import { findMissing, findPublished, isFor, issuesOf, milestonesOf } from "./published.ts";

const PREFIX = "actions-";
const TAKEN_OUT = "A maintainer took its commit out.";

/**
 * Brings the last run's state into line with what maintainers have pushed and merged since, which always wins, and
 * opens a milestone if one is due. A commit that they have not seen yet lands again, with no builder.
 */
export async function catchUp(project: Project, github: GitHub, runNumber: string): Promise<void> {
  const { repo, config, state } = project;
  const trunk = await findDefaultBranch(repo, config.defaultBranch);
  const last = findMilestone(state) && (await readOverview(repo, state));
  const since = last?.milestone.base;
  const isOfLast = (commit: Published): boolean => milestonesOf(commit).some((name) => name === last?.milestone.name);
  // The default branch may also have tasks that landed only on a maintainer's machine.
  const onTrunk = await findPublished(repo, [trunk.commit], since);
  const merged = [...onTrunk, ...(last ? await findMerged(repo, github, last, trunk.commit) : [])].filter(isOfLast);
  const pushed = await findPublished(repo, ["--remotes=*/loop/*", `^${trunk.commit}`], since);
  const published = [...onTrunk, ...pushed, ...merged];
  const wanted = `${PREFIX}${runNumber}`;
  const name = wanted === last?.milestone.name ? await freeMilestoneName(project, wanted) : wanted;

  // With nothing to merge and nothing to do, a milestone that is at its cap would never end.
  const isSpent = last?.beyondCap.length && last.tasks.every((task) => task.state === "dropped");
  if (last && merged.length > 0) {
    const { takenOut, unseen } = findMissing(last, published.filter(isOfLast));
    const again = unseen.flatMap((task) => task.commit ?? []);
    await openMilestone(project, name, trunk, again);
    for (const task of takenOut) skipIssue(state, task, { reason: TAKEN_OUT, fixed: undefined });
  } else if (!last || isSpent) await openMilestone(project, name);
  else await followPushed(project, last, trunk.commit);
  removeFixedTasks(state, published);

  // Git's own memory, which outlasts every artifact. Triage forgets those of these issues that are closed.
  state.triage.change(() => {
    for (const commit of published) {
      for (const id of issuesOf(commit).map(issueId))
        if (!state.triage.get(id)) state.triage.put(id, { route: "skip", ...fixedBy(commit) });
    }
  });
}

async function followPushed(project: Project, last: Overview, trunk: string): Promise<void> {
  const { repo, state } = project;
  const { milestone, tip = milestone.base } = last;
  const pushed = await findCommit(repo.git, `refs/remotes/origin/${milestone.branch}`);
  if (!pushed || (await isAncestor(repo.git, pushed, tip))) return;
  const base = (await repo.git.maybe(["merge-base", pushed, trunk])) ?? milestone.base;
  const theirs = await listCommits(repo.git, [pushed, `^${base}`]);
  const { takenOut, unseen } = findMissing(last, theirs);
  for (const task of takenOut) {
    markDropped(state, task, TAKEN_OUT);
    skipIssue(state, task, { reason: TAKEN_OUT, fixed: undefined });
  }
  for (const { id, commit = "" } of unseen) {
    await repo.git.text(["update-ref", taskRef(milestone.name, id), commit]);
    state.plan.update(id, { state: "pending", commit: undefined, candidate: commit });
  }
  for (const commit of theirs) await freeIdsOf(project, milestone.name, commit);
  await moveBranch(repo, milestone.branch, tip, pushed);
  state.plan.setHead({ base });
  syncState(state, await readOverview(repo, state));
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
    plan.put(next, ours);
    removeTask(state, id, [next]);
    record(progress, next, `Renumbered from ${id}.`);
  }
}

function removeFixedTasks(state: State, published: Published[]): void {
  for (const task of state.plan.all().filter(isOpen)) {
    // An issue may have several tasks, and they keep their ids from one of our milestones to the next.
    const fix = published.find((commit) =>
      task.repairs || milestonesOf(commit).some((name) => name.startsWith(PREFIX))
        ? isFor(task, commit)
        : issuesOf(commit).includes(task.issue ?? 0),
    );
    if (!fix) continue;
    removeTask(state, task.id, []);
    skipIssue(state, task, fixedBy(fix));
  }
}

/** The tasks that followed it follow `successors`. */
function removeTask({ plan }: State, id: string, successors: string[]): void {
  plan.change(() => {
    plan.remove(id);
    for (const task of plan.all())
      plan.put(task.id, { after: task.after.flatMap((each) => (each === id ? successors : [each])) });
  });
}

/** Unless another task still serves it. */
function skipIssue({ plan, triage }: State, { issue }: Task, why: Partial<Outcome>): void {
  if (issue && !plan.all().some((task) => task.issue === issue && task.state !== "dropped"))
    triage.update(issueId(issue), { ...NO_SPEC, route: "skip", ...why });
}

function fixedBy(commit: Published): Partial<Outcome> {
  const fixed = `${shortId(commit.id)} on loop/${milestonesOf(commit)[0] ?? ""}`;
  return { reason: `Already fixed by ${fixed}.`, fixed };
}
