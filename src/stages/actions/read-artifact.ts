import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";
import { readText, writeText } from "../../config/text-file.ts";
import { type Milestone, TASK_ID, taskRef } from "../../state/plan.ts";
import { requireMilestone, type State, stateIn } from "../../state/state.ts";
import { withStore } from "../../verify/scratch.ts";
import { isMilestoneName, type Project } from "../milestone.ts";
import { BRANCH_BUNDLE, BRANCH_FILE } from "./artifact.ts";
import { openArtifact, type ReadFile, Refused } from "./foreign-files.ts";
import { parseBundle, requireBase, unpackBundle } from "./git-bundle.ts";

/** An artifact that is well formed. Its objects are in the repository, but no ref and no state has changed yet. */
export interface Arrival {
  /** A scratch copy. */
  state: State;
  milestone: Milestone;
  tip: string;
  /** Drafts and candidates, by task. */
  kept: Map<string, string>;
}

export const STATE_FILES = ["TRIAGE.md", "PROGRESS.md", "PLAN.md"];
const MAX_STATE_BYTES = 16_000_000;

export function withArtifact<Result>(
  project: Project,
  path: string,
  use: (arrival: Arrival) => Promise<Result>,
): Promise<Result> {
  return withStore(project.repo, async ({ scratch }) => {
    try {
      return await use(await check(project, openArtifact(path), scratch));
    } catch (error) {
      if (error instanceof Refused) throw new LoopError(`${path} ${error.message}\nNothing was imported.`);
      if (error instanceof LoopError) throw new LoopError(error.message.replaceAll(scratch, path), error.exitCode);
      throw error;
    }
  });
}

async function check({ repo }: Project, read: ReadFile, scratch: string): Promise<Arrival> {
  for (const name of STATE_FILES) {
    const bytes = read(name, MAX_STATE_BYTES);
    if (!bytes) throw new Refused(`has no ${name}. Download the artifact that is named loop-result.`);
    writeFileSync(join(scratch, name), bytes);
  }
  const state = stateIn(scratch);
  for (const ledger of [state.triage, state.progress]) ledger.all();
  const milestone = requireMilestone(state);
  const { name, branch, base } = milestone;
  if (!(await isMilestoneName(repo, name))) throw new Refused("has a milestone whose name cannot name a branch.");
  await requireBase(repo, base);

  const bytes = read(BRANCH_FILE, BRANCH_BUNDLE.bytes);
  const bundle = bytes && parseBundle(bytes);
  const kept = new Map<string, string>();
  for (const [ref, id] of bundle?.refs ?? []) {
    const task = ref.slice(taskRef(name, "").length);
    if (TASK_ID.test(task) && ref === taskRef(name, task) && state.plan.get(task)) kept.set(task, id);
    else if (ref !== `refs/heads/${branch}`) throw new Refused("has a ref that is neither its branch nor a task's.");
  }
  if (!bundle?.refs.has(`refs/heads/${branch}`) && state.plan.all().some((task) => task.state === "landed"))
    throw new Refused(`has landed tasks, but no ${BRANCH_FILE} with their commits. Download it again.`);
  if (bundle) await unpackBundle(repo, bundle, base, BRANCH_BUNDLE);
  return { state, milestone, tip: bundle?.refs.get(`refs/heads/${branch}`) ?? base, kept };
}

/** Makes the artifact's refs and state the repository's own. The branch is the caller's to move. */
export async function adopt({ repo, state }: Project, { state: from, milestone, kept }: Arrival): Promise<void> {
  const updates = [...kept].map(([task, id]) => `update ${taskRef(milestone.name, task)} ${id}\n`);
  await repo.git.text(["update-ref", "--stdin"], { input: updates.join("") });
  for (const name of STATE_FILES) writeText(join(state.dir, name), readText(join(from.dir, name)) ?? "");
}

/** Takes up another job's artifact, in a checkout that has no state yet. */
export function resume(project: Project, path: string): Promise<void> {
  if (project.state.plan.head())
    throw new LoopError("This command is for the workflow's fresh checkouts. Here, use: maintainer-loop import");
  return withArtifact(project, path, async (arrival) => {
    await project.repo.git.text(["update-ref", `refs/heads/${arrival.milestone.branch}`, arrival.tip, ""]);
    await adopt(project, arrival);
  });
}
