import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";
import { writeText } from "../../config/text-file.ts";
import { readTip } from "../../git/branch.ts";
import { readCommit } from "../../git/commits.ts";
import { requireMilestone, type State } from "../../state/state.ts";
import { createLender } from "../../verify/setup.ts";
import { withWorkshop } from "../../verify/workshop.ts";
import type { Project } from "../milestone.ts";

const UNFINISHED = "setting-up";

/** Runs `loop/setup.sh` for every commit that the job will build on, so that no step with a secret has to. */
export async function setUpAhead({ repo, config, state }: Project, signal: AbortSignal): Promise<void> {
  const milestone = requireMilestone(state);
  writeText(join(state.dir, UNFINISHED), "");
  await withWorkshop({ repo, config, signal }, async (workshop) => {
    const tip = await readTip(repo, milestone.branch);
    const lend = createLender(workshop, (await readCommit(repo.git, milestone.base)) ?? tip, () => {});
    const parents = state.plan
      .all()
      .flatMap((task) => (task.state === "pending" && task.candidate ? [`${task.candidate}^`] : []));
    for (const commit of [milestone.base, tip.id, ...parents]) await lend(commit);
  });
  rmSync(join(state.dir, UNFINISHED));
}

/** A set-up that failed would be tried again, and now with the model's key in its environment. */
export function requireSetUp({ dir }: State): void {
  if (existsSync(join(dir, UNFINISHED)))
    throw new LoopError("The set-up step failed, so nothing is checked or landed. Mend what its log shows.");
}
