import { rmSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";
import { writeText } from "../../config/text-file.ts";
import { clip, oneLine } from "../../firewall/text.ts";
import { readTip } from "../../git/branch.ts";
import { readCommit } from "../../git/commits.ts";
import { type Task, taskRef } from "../../state/plan.ts";
import type { State } from "../../state/state.ts";
import { issueId } from "../../state/triage.ts";
import { excerpt } from "../../verify/output.ts";
import { gatePatiently, requireGreenBase } from "../build/gates.ts";
import type { MergeQueue } from "../build/merge-queue.ts";
import type { AttemptEnd } from "../build/settle.ts";
import { carryOut } from "../build/task.ts";
import type { Session } from "../session/session.ts";
import { type Evidence, TASK_BUNDLE } from "./evidence.ts";
import { Refused, readForeignFile } from "./foreign-files.ts";
import { parseBundle, requireFit, writeBundle } from "./git-bundle.ts";
import { mayBePublic, sweep } from "./public-state.ts";

/** A matrix job: takes one task as far as the gate, and leaves `<task>.bundle` and `<task>.json` in the folder. */
export async function bundleTask(session: Session, task: Task, folder: string): Promise<void> {
  const { state } = session;
  const evidenceFile = join(folder, `${task.id}.json`);
  const earlierCalls = state.progress.get(task.id)?.calls.length ?? 0;
  await requireGreenBase(session);
  // The workflow wrote it to say that nothing was spent, which is about to be untrue.
  rmSync(evidenceFile, { force: true });
  try {
    await carryOut(session, gateOnly(session), task.id, () => {});
  } finally {
    const now = state.plan.get(task.id) ?? task;
    const isShown = await bundleWork(session, now, join(folder, `${task.id}.bundle`));
    const history = state.progress.get(task.id);
    const told = (text = ""): string => (isShown ? clip(text, 4000) : "");
    const evidence: Evidence = {
      task: task.id,
      ...outcomeOf(state, now, isShown),
      failedAttempts: now.attempts - task.attempts - (now.extraAttempts - task.extraAttempts),
      warned: now.warned || now.state === "held",
      lastFailure: told(now.lastFailure),
      proof: told(history?.proof),
      review: told(history?.verdict),
      calls: history?.calls.slice(earlierCalls) ?? [],
    };
    writeText(evidenceFile, `${JSON.stringify(await sweep(evidence, session.redact), null, 2)}\n`);
  }
}

export function requireDispatched({ plan }: State, id: string): Task {
  const task = plan.get(id);
  if (task?.allowanceCents && task.state === "pending") return task;
  const sent = plan.all().flatMap((each) => (each.allowanceCents && each.state === "pending" ? [each.id] : []));
  const advice = sent.length > 0 ? `It has: ${sent.join(", ")}.` : "On one machine, use: maintainer-loop build";
  throw new LoopError(`${oneLine(id, 40)} is not in the matrix that the planning job made. ${advice}`);
}

/** Ends the task without moving the branch. The state that then calls it landed never leaves this job. */
function gateOnly(session: Session): MergeQueue {
  return {
    async land(task, { candidate, changes }): Promise<AttemptEnd> {
      const run = await gatePatiently(session, task.id, candidate, "gate");
      return run.result === "passed"
        ? { kind: "landed", commit: candidate, changes, gateOutput: "" }
        : { kind: "failed", reason: `The gate is red:\n${excerpt(run.output, 2500)}` };
    },
  };
}

/** Bundles what this job's builders left, if anything. False if it must stay behind. */
async function bundleWork(session: Session, task: Task, path: string): Promise<boolean> {
  const { repo, milestone } = session;
  const ref = taskRef(milestone.name, task.id);
  const [work, tip] = await Promise.all([readCommit(repo.git, ref), readTip(repo, milestone.branch)]);
  if (work && !(await mayBePublic(session, task, work))) return false;
  if (work?.parent !== tip.id) return true;
  await writeBundle(repo, path, tip.id, [ref]);
  try {
    const bytes = readForeignFile(path, TASK_BUNDLE.bytes) ?? Buffer.of();
    requireFit(repo, parseBundle(bytes).pack, TASK_BUNDLE);
    return true;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    rmSync(path);
    return false;
  }
}

function outcomeOf({ triage }: State, task: Task, isShown: boolean): Pick<Evidence, "outcome" | "question"> {
  const { route, question = "" } = (task.issue && !task.repairs && triage.get(issueId(task.issue))) || {};
  if (route === "needs-info") return { outcome: route, question };
  if (route === "moderator") return { outcome: route, question: "" };
  if (task.state === "blocked") return { outcome: "blocked", question: "" };
  const isBuilt = task.state === "landed" || task.candidate !== undefined;
  return { outcome: isBuilt ? (isShown ? "candidate" : "withheld") : "unfinished", question: "" };
}
