import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";
import type { Config } from "../../config/schema.ts";
import { removeHalfWrites } from "../../config/text-file.ts";
import { moveBranch } from "../../git/branch.ts";
import { shortId } from "../../git/commits.ts";
import { type DefaultBranch, findDefaultBranch, isAncestor, type Repo } from "../../git/repo.ts";
import { finishArchive, halfArchived } from "../../state/archive.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import { type Milestone, taskRef } from "../../state/plan.ts";
import { requireMilestone, type State } from "../../state/state.ts";
import { issueId } from "../../state/triage.ts";

/** Brings the state files into line with git and with each other, after a kill or a person's edits. */
export async function reconcile(repo: Repo, state: State, config: Config, from?: DefaultBranch): Promise<Milestone> {
  // It refuses a mistyped name, before that can become a branch.
  halfArchived(state, requireMilestone(state).name);
  removeStaleRefLocks(repo, requireMilestone(state));
  removeHalfWrites(state.dir);
  const overview = await readOverview(repo, state);
  await catchUpBranch(repo, state, from ?? (await findDefaultBranch(repo, config.defaultBranch)), overview);
  syncState(state, overview);
  await removeLandedRefs(repo, state);
  return requireMilestone(state);
}

export async function removeLandedRefs({ git }: Repo, state: State): Promise<void> {
  const { name } = requireMilestone(state);
  const landed = state.plan.all().filter((task) => task.state === "landed");
  const input = landed.map(({ id }) => `delete ${taskRef(name, id)}\n`).join("");
  if (input) await git.attempt(["update-ref", "--stdin"], { input });
}

/** The caller holds the run lock, so no task is running. */
export function syncState(state: State, { milestone, tasks }: Overview): void {
  const { plan, triage } = state;
  finishArchive(state, milestone.name);
  plan.change(() => {
    for (const { id, state, commit } of tasks) {
      const written = plan.get(id);
      if (state === "landed" && written?.commit !== commit) plan.update(id, { ...LANDED, commit });
      else if (state === "running") plan.update(id, { state: "pending" });
      else if (written?.state !== state) plan.update(id, { state, commit });
    }
  });

  const byIssue = new Map(tasks.flatMap((task) => (task.issue && !task.repairs ? [[issueId(task.issue), task]] : [])));
  triage.change(() => {
    for (const outcome of triage.all().filter(({ route }) => route === "queued")) {
      const task = byIssue.get(outcome.id);
      const fixed = task?.commit && `${shortId(task.commit)} on ${milestone.branch}`;
      if (task && task.state !== "dropped" && (!outcome.planned || outcome.fixed !== fixed))
        triage.put(outcome.id, { planned: true, fixed });
      if (!task && outcome.planned && outcome.milestone !== milestone.name) {
        const reason = outcome.fixed ? `Already fixed by ${outcome.fixed}.` : "Its task was dropped.";
        triage.put(outcome.id, { route: "skip", reason, ...NO_SPEC });
      }
    }
  });
}

export const LANDED = {
  state: "landed" as const,
  reasons: [],
  candidate: undefined,
  lastFailure: "",
  fingerprint: undefined,
  reviewed: undefined,
};
export const NO_SPEC = {
  kind: undefined,
  trusted: false,
  problem: "",
  evidence: [],
  repro: "",
  acceptance: [],
  planned: false,
};

/** Makes a missing branch, and lets one that has no commit yet follow the default branch, where a red base gets fixed. */
async function catchUpBranch(
  repo: Repo,
  state: State,
  trunk: DefaultBranch,
  { milestone, tip, tasks }: Overview,
): Promise<void> {
  const { branch, base } = milestone;
  if (!tip) {
    if (tasks.some((task) => task.state === "landed")) {
      throw new LoopError(
        `The branch ${branch} is gone. If it was merged, open the next milestone: maintainer-loop milestone <name>`,
      );
    }
    await repo.git.text(["update-ref", `refs/heads/${branch}`, base, ""]);
  }
  const at = tip ?? base;
  if (trunk.commit === base || !(at === base || at === trunk.commit) || tasks.some((task) => task.state === "landed"))
    return;
  if ((await isAncestor(repo.git, base, trunk.commit)) && (await moveBranch(repo, branch, at, trunk.commit))) {
    state.plan.setHead({ base: trunk.commit });
  }
}

// Only a power cut leaves one: git runs in a session of its own and outlives a kill of the runner.
function removeStaleRefLocks({ gitDir }: Repo, { name, branch }: Milestone): void {
  const folder = join(gitDir, "refs/loop", name);
  const refs = existsSync(folder) ? readdirSync(folder).map((entry) => join(folder, entry)) : [];
  for (const path of [...refs, join(gitDir, `refs/heads/${branch}.lock`)].filter((each) => each.endsWith(".lock"))) {
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (age > 5000) rmSync(path, { force: true });
  }
}
