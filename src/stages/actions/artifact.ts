import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { LoopError } from "../../config/errors.ts";
import { readTip } from "../../git/branch.ts";
import { readCommit } from "../../git/commits.ts";
import { isOpen, taskRef } from "../../state/plan.ts";
import { requireMilestone, type State, stateIn } from "../../state/state.ts";
import { writeReport } from "../close-out/report.ts";
import type { Session } from "../session/session.ts";
import { type BundleLimits, writeBundle } from "./git-bundle.ts";
import { copyPublicState, mayBePublic } from "./public-state.ts";

export const BRANCH_FILE = "branch.bundle";
export const BRANCH_BUNDLE: BundleLimits = { bytes: 200_000_000, unpackedBytes: 1_000_000_000, commits: 2000 };

/** Writes what leaves a job: the public state, its report, and the branch with the work that has not landed. */
export async function writeArtifact(session: Session, folder: string): Promise<void> {
  const { repo, state } = session;
  // The next run trusts whatever gets uploaded to be whole.
  const draft = mkdtempSync(`${folder}.`);
  const { name, branch, base } = requireMilestone(state);
  const refs = (await readTip(repo, branch)).id === base ? [] : [`refs/heads/${branch}`];
  const withheld: string[] = [];
  for (const task of state.plan.all().filter(isOpen)) {
    const kept = await readCommit(repo.git, taskRef(name, task.id));
    if (kept && (await mayBePublic(session, task, kept))) refs.push(taskRef(name, task.id));
    else if (kept) withheld.push(task.id);
  }
  if (refs.length > 0) await writeBundle(repo, join(draft, BRANCH_FILE), base, refs);

  const shown = stateIn(draft);
  await copyPublicState(session, shown, withheld);
  await writeReport({ ...session, state: shown });
  renameSync(draft, folder);
}

/** All of the folder gets uploaded, so it must hold nothing else. */
export function makeArtifactFolder({ dir }: State, wanted: string | undefined): string {
  const folder = resolve(wanted ?? join(dir, "artifact"));
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new LoopError(`${folder} is not empty. Give --out a new folder.`);
  mkdirSync(folder, { recursive: true });
  return folder;
}
