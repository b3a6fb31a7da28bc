import { existsSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../config/errors.ts";
import { writeText } from "../config/text-file.ts";
import { Ledger } from "./ledger.ts";
import { type Holder, holderOf, tryLock, unlock } from "./lock.ts";
import { branchOf, type Milestone, type Plan, planShape } from "./plan.ts";
import { type Progress, progressShape } from "./progress.ts";
import { type Triage, triageShape } from "./triage.ts";

/** The `.loop/` folder: the only memory besides git. */
export interface State {
  dir: string;
  triage: Triage;
  plan: Plan;
  progress: Progress;
}

export function openState(root: string): State {
  return stateIn(join(root, ".loop"));
}

/** Also opens an archived milestone's folder. */
export function stateIn(dir: string): State {
  return {
    dir,
    triage: new Ledger(join(dir, "TRIAGE.md"), triageShape),
    plan: new Ledger(join(dir, "PLAN.md"), planShape),
    progress: new Ledger(join(dir, "PROGRESS.md"), progressShape),
  };
}

export function findMilestone({ plan }: State): Milestone | undefined {
  const head = plan.head();
  return head && { ...head, branch: branchOf(head.name) };
}

export function requireMilestone(state: State): Milestone {
  const milestone = findMilestone(state);
  if (!milestone) throw new LoopError("No milestone is open. Open one: maintainer-loop milestone sweep-1");
  return milestone;
}

/** Lets one command at a time call agents or move the branch. */
export async function withRunLock<Result>(state: State, command: string, run: () => Promise<Result>): Promise<Result> {
  const path = join(state.dir, "run.lock");
  const holder = tryLock(path, `${command}, started ${new Date().toISOString()}`);
  if (holder) {
    throw new LoopError(
      `Another run is at work here: process ${Number.parseInt(holder.mark, 10)} (${holder.purpose}). ` +
        "Wait for it or stop it; status, logs and approve work meanwhile.",
    );
  }
  try {
    // The folder ignores itself, so state cannot be committed from a branch whose .gitignore lacks it.
    if (!existsSync(join(state.dir, ".gitignore"))) writeText(join(state.dir, ".gitignore"), "*\n");
    return await run();
  } finally {
    unlock(path);
  }
}

export function activeRun(state: State): Holder | undefined {
  return holderOf(join(state.dir, "run.lock"));
}

/** A task id that this milestone has never used, not even for a task that was deleted since. */
export function freeTaskId({ plan, progress }: State, wanted = "T1"): string {
  const isFree = (id: string): boolean => !plan.get(id) && !progress.get(id);
  let number = Number(wanted.match(/^T([1-9]\d{0,5})$/i)?.[1] ?? 1);
  while (!isFree(`T${number}`)) number++;
  return `T${number}`;
}
