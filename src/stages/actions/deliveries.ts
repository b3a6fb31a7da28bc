import { basename } from "node:path";
import { REPLIES } from "../../agents/replies.ts";
import { containsCredential } from "../../firewall/secrets.ts";
import { clip, oneLine } from "../../firewall/text.ts";
import { readTip } from "../../git/branch.ts";
import { type Commit, readCommit } from "../../git/commits.ts";
import { parseMessage } from "../../git/message.ts";
import { writeCommit } from "../../git/store.ts";
import { type Task, taskRef } from "../../state/plan.ts";
import { record, recordCall, spendOf } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { messageFor } from "../build/builder.ts";
import { settleAttempt, settleTask } from "../build/settle.ts";
import type { Session } from "../session/session.ts";
import { chargeUnaccounted } from "./allowance.ts";
import { type Evidence, readEvidence, TASK_BUNDLE } from "./evidence.ts";
import { Refused, readForeignFile } from "./foreign-files.ts";
import { parseBundle, unpackBundle } from "./git-bundle.ts";
import { FOR_MODERATOR, WITHHELD } from "./public-state.ts";

/** What came back from one matrix job: its evidence, or why there is none. */
export interface Delivery {
  task: Task;
  evidence: Evidence | string;
  bundle: string | undefined;
}

/** Pairs the files with the tasks that the planning job sent out. Files of any other name are never opened. */
export function readDeliveries({ plan }: State, files: string[]): Delivery[] {
  const named = (name: string): string | undefined => files.find((file) => basename(file) === name);
  return plan
    .all()
    .filter((task) => task.allowanceCents > 0 && task.state === "pending")
    .map((task) => {
      const bundle = named(`${task.id}.bundle`);
      const path = named(`${task.id}.json`) ?? bundle?.replace(/bundle$/, "json");
      try {
        return { task, bundle, evidence: (path && readEvidence(path, task.id)) || "Its job was lost." };
      } catch (error) {
        return { task, bundle, evidence: describeRefusal(error) };
      }
    });
}

/** What jobs say they spent beyond their allowance. It counts, but must not starve the other tasks' reviews. */
export function overspend(deliveries: Delivery[]): number {
  const excess = ({ task, evidence }: Delivery): number =>
    typeof evidence === "string" ? 0 : Math.max(0, spendOf([evidence]).costUsd - task.allowanceCents / 100);
  return deliveries.reduce((sum, delivery) => sum + excess(delivery), 0);
}

/** Books a job's evidence, and keeps what it built as the task's draft or candidate. */
export async function receive(session: Session, { task, evidence, bundle }: Delivery): Promise<void> {
  const { state, redact, emit } = session;
  const notify = (text: string): void => emit({ type: "notice", text: `${task.id} stays pending: ${text}` });
  if (typeof evidence === "string") {
    chargeUnaccounted(state, task, evidence);
    state.plan.update(task.id, { reasons: [evidence] });
    return notify(evidence);
  }

  state.progress.change(() => {
    for (const call of evidence.calls) recordCall(state.progress, task.id, call);
  });
  const attempts = task.attempts + evidence.failedAttempts;
  const lastFailure = redact(evidence.lastFailure) || task.lastFailure;
  state.plan.update(task.id, {
    allowanceCents: 0,
    attempts,
    lastFailure,
    reasons: [],
    warned: task.warned || evidence.warned,
  });
  record(state.progress, task.id, `Its job ended: ${evidence.outcome}.`);
  try {
    const work = bundle && (await takeBundle(session, task, bundle, evidence.outcome === "candidate"));
    if (evidence.outcome !== "candidate")
      return await settleUnbuilt(session, { ...task, attempts, lastFailure }, evidence);
    if (!work) throw new Refused("is missing.");
    state.plan.update(task.id, { candidate: work.id, reviewed: undefined });
  } catch (error) {
    const reason = redact(describeRefusal(error));
    record(state.progress, task.id, reason);
    state.plan.update(task.id, { reasons: [reason] });
    notify(reason);
  }
}

/** Keeps the bundle's tree under the task's ref. Its author, headers and trailers are left behind. */
async function takeBundle(
  session: Session,
  task: Task,
  path: string,
  isCandidate: boolean,
): Promise<Commit | undefined> {
  const { repo, store, milestone } = session;
  const bytes = readForeignFile(path, TASK_BUNDLE.bytes);
  if (!bytes) return undefined;
  const bundle = parseBundle(bytes);
  const ref = taskRef(milestone.name, task.id);
  const id = bundle.refs.get(ref);
  if (!id) throw new Refused("is for another task.");
  if (bundle.refs.size > 1) throw new Refused("has more than one ref.");
  const tip = await readTip(repo, milestone.branch);
  const wrongBase = new Refused("is not one commit on the branch's tip.");
  if (bundle.needs.join() !== tip.id) throw wrongBase;
  const commits = await unpackBundle(repo, bundle, tip.id, TASK_BUNDLE);
  const commit = commits.get(id)?.join() === tip.id ? await readCommit(repo.git, id) : undefined;
  if (!commit) throw wrongBase;

  const message = isCandidate ? rewriteMessage(session, task, commit.message) : `Unverified draft of ${task.id}\n`;
  const kept = await writeCommit(store, { tree: commit.tree, parent: tip.id, message });
  await repo.git.text(["update-ref", ref, kept.id]);
  return kept;
}

/** The message counts as a builder's reply, within the same limits, and no more. */
function rewriteMessage(session: Session, task: Task, text: string): string {
  const { subject, why, undo, task: claimed } = parseMessage(text);
  if (claimed !== task.id) throw new Refused("is for another task.");
  const said = { outcome: "done", subject: oneLine(subject, 500), why: clip(why, 3900) || task.title, undo };
  const reply = REPLIES.build.safeParse(said).data;
  if (reply?.outcome !== "done" || containsCredential(JSON.stringify(reply), session.secrets))
    throw new Refused("has a commit message that no builder may write.");
  return messageFor(session, task, reply);
}

async function settleUnbuilt(session: Session, task: Task, { outcome, question }: Evidence): Promise<void> {
  if (outcome === "withheld") settleTask(session, task, WITHHELD);
  if (outcome === "blocked") {
    const reasons = [`No attempt is left. The last failure: ${oneLine(task.lastFailure, 300)}`];
    settleTask(session, task, { state: "blocked", reasons });
  }
  if (outcome === "moderator" || outcome === "needs-info") {
    const reply = outcome === "moderator" ? { outcome, ...FOR_MODERATOR } : { outcome, question };
    // The evidence has counted this attempt already.
    await settleAttempt(session, { ...task, attempts: Math.max(0, task.attempts - 1) }, { kind: "referred", reply });
  }
}

function describeRefusal(error: unknown): string {
  if (error instanceof Refused) return `Its bundle was refused: it ${error.message}`;
  throw error;
}
