import { existsSync, readdirSync } from "node:fs";
import { LoopError } from "../config/errors.ts";
import { plural } from "../config/plural.ts";
import type { Config } from "../config/schema.ts";
import { findTip } from "../git/branch.ts";
import { type DefaultBranch, findDefaultBranch, type Repo } from "../git/repo.ts";
import { archiveDir, beginArchive } from "../state/archive.ts";
import { type Overview, readOverview } from "../state/overview.ts";
import { branchOf, isOpen, type Milestone, type Task, taskRef } from "../state/plan.ts";
import { findMilestone, requireMilestone, type State, withRunLock } from "../state/state.ts";
import { issueId } from "../state/triage.ts";
import { reconcile, syncState } from "./session/reconcile.ts";

export interface Opened {
  name: string;
  branch: string;
  base: string;
  from: string;
  carried: string[];
  notices: string[];
}

export interface Project {
  repo: Repo;
  config: Config;
  state: State;
}

const NO_CLOSE_OUT = {
  closedAt: undefined,
  gate: undefined,
  smoke: undefined,
  culprit: undefined,
  judge: undefined,
  findings: [],
};

/**
 * Cuts `loop/<name>` and archives the last milestone. The caller holds the run lock. The tasks of the commits in
 * `again` are carried forward too, with those commits as their candidates.
 */
export async function openMilestone(
  project: Project,
  name: string,
  from?: DefaultBranch,
  again: string[] = [],
): Promise<Opened> {
  const { repo, config, state } = project;
  const trunk = from ?? (await findDefaultBranch(repo, config.defaultBranch));
  // PROGRESS.md is the last to get the name, so a kill in the middle leaves the name to be used again.
  const isHalfOpen = findMilestone(state)?.name === name && state.progress.head()?.milestone !== name;
  if (!isHalfOpen) await validateName(project, name);
  const last = findMilestone(state) && !isHalfOpen ? await readOverview(repo, state) : undefined;
  if (!isHalfOpen) await replacePlan(project, { name, base: trunk.commit, last, again });
  const { branch, base } = await reconcile(repo, state, config, trunk);
  const carried = state.plan.all().map((task) => task.id);
  return { name, branch, base, from: trunk.name, carried, notices: await noticesFor(repo, trunk, last) };
}

/** The open milestone. Where there is none, or its branch has been deleted, opens `work-<number>`. */
export async function ensureMilestone(project: Project): Promise<Milestone> {
  const { repo, state } = project;
  const open = findMilestone(state);
  if (open && (await findTip(repo, open.branch))) return open;
  await withRunLock(state, "milestone", async () => openMilestone(project, await freeMilestoneName(project, "work")));
  return requireMilestone(state);
}

/** The first of `<prefix>-1`, `<prefix>-2` and so on that no milestone has had. */
export async function freeMilestoneName(project: Project, prefix: string): Promise<string> {
  const used = await usedNames(project);
  let number = 1;
  while (used.has(`${prefix}-${number}`)) number++;
  return `${prefix}-${number}`;
}

export async function isMilestoneName({ git }: Repo, name: string): Promise<boolean> {
  const isPlain = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,79}$/u.test(name);
  return isPlain && (await git.maybe(["check-ref-format", `refs/heads/${branchOf(name)}`])) !== undefined;
}

async function replacePlan(
  { repo, state }: Project,
  { name, base, last, again }: { name: string; base: string; last: Overview | undefined; again: string[] },
): Promise<void> {
  const isAgain = (task: Task): boolean => again.includes(task.commit ?? "");
  const carried = last?.tasks.filter((task) => isAgain(task) || isUnfinished(state, task)) ?? [];
  if (last) {
    syncState(state, last);
    await copyRefs(repo, last.milestone.name, name, carried);
  }
  // Also where a person has deleted PLAN.md to start afresh.
  const closing = state.progress.head()?.milestone;
  if (closing) beginArchive(state, closing);

  // This one write opens the milestone. If a kill comes after it, the next command does the rest.
  state.plan.change(() => {
    const ids = carried.map((task) => task.id);
    state.plan.setHead({
      name,
      base,
      approval: undefined,
      submitted: [],
      planFeedback: [],
      ...NO_CLOSE_OUT,
    });
    for (const { id } of state.plan.all()) if (!ids.includes(id)) state.plan.remove(id);
    for (const task of carried) {
      // The other ids are free again, and would come to mean new tasks.
      const after = task.after.filter((id) => ids.includes(id));
      const fresh = task.state === "held" ? {} : { state: "pending" as const, reasons: [], behind: false };
      const unlanded = isAgain(task) && { candidate: task.commit, commit: undefined };
      state.plan.put(task.id, { ...fresh, ...unlanded, after, attempts: 0, extraAttempts: 0 });
    }
  });
}

async function validateName(project: Project, name: string): Promise<void> {
  const { git } = project.repo;
  if (!(await isMilestoneName(project.repo, name))) {
    throw new LoopError(
      `${JSON.stringify(name)} cannot name a branch. Use letters, digits, dots and dashes, such as sweep-1.`,
    );
  }
  if ((await usedNames(project)).has(name.toLowerCase())) {
    const next = await freeMilestoneName(project, name.replace(/-\d+$/, "").toLowerCase());
    throw new LoopError(`The milestone name "${name}" is already used. Choose another, such as ${next}.`);
  }
  if (await git.maybe(["rev-parse", "--quiet", "--verify", "refs/heads/loop"])) {
    throw new LoopError(
      'A branch named "loop" leaves no room for loop/<name>. Rename it: git branch -m loop <other name>',
    );
  }
}

async function usedNames({ repo, state }: Project): Promise<Set<string>> {
  const refs = await repo.git.text([
    "for-each-ref",
    "--format=%(refname)",
    "refs/heads/loop/",
    "refs/remotes/*/loop/*",
  ]);
  const archived = existsSync(archiveDir(state)) ? readdirSync(archiveDir(state)) : [];
  const names = [
    ...refs.split("\n").map((ref) => ref.replace(/^.*?\/loop\//, "")),
    ...archived,
    findMilestone(state)?.name ?? "",
    state.progress.head()?.milestone ?? "",
  ];
  return new Set(names.map((name) => name.toLowerCase()));
}

function isUnfinished({ triage }: State, task: Task): boolean {
  if (!isOpen(task) || task.repairs) return false;
  // A task whose builder sent its issue to a human starts again from triage.
  return !task.issue || (triage.get(issueId(task.issue))?.route ?? "queued") === "queued";
}

export async function copyRefs({ git }: Repo, from: string, to: string, tasks: Task[]): Promise<void> {
  const kept = (await git.text(["for-each-ref", "--format=%(refname)", taskRef(from, "")])).split("\n");
  const updates = tasks.flatMap(({ id, commit }) =>
    commit || kept.includes(taskRef(from, id)) ? [`update ${taskRef(to, id)} ${commit ?? taskRef(from, id)}\n`] : [],
  );
  await git.text(["update-ref", "--stdin"], { input: updates.join("") });
}

async function noticesFor({ git }: Repo, trunk: DefaultBranch, last: Overview | undefined): Promise<string[]> {
  const countAhead = async (ref: string | undefined): Promise<number> =>
    Number((ref && (await git.maybe(["rev-list", "--count", `${trunk.commit}..${ref}`]))) || 0);
  const behind = await countAhead(trunk.upstream ?? `refs/remotes/origin/${trunk.name}`);
  const unmerged = last?.commits.length ? await countAhead(last.tip) : 0;
  return [
    behind &&
      `${trunk.name} is ${plural(behind, "commit")} behind its remote. Pull before the first run, and the new branch follows.`,
    unmerged &&
      `${last?.milestone.branch} has ${plural(unmerged, "commit")} that ${trunk.name} lacks. Its issues are not done again.`,
  ].filter((notice) => typeof notice === "string");
}
