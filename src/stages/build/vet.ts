import type { FileChange } from "../../git/change.ts";
import type { Commit } from "../../git/commits.ts";
import { fingerprintOf, readDiff } from "../../git/diff.ts";
import { formatMessage, parseMessage } from "../../git/message.ts";
import type { Task } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { inspect } from "../../verify/inspect.ts";
import { excerpt } from "../../verify/output.ts";
import type { Session } from "../session/session.ts";
import { discardDraft } from "./drafts.ts";
import { testCandidate } from "./proving.ts";
import { review } from "./review.ts";
import { type AttemptEnd, type Failed, hasAttemptsLeft } from "./settle.ts";

/** A candidate that may land, once the gate passes on top of the branch. */
export interface Passed {
  kind: "passed";
  /** With the message that it will land under. */
  candidate: Commit;
  changes: FileChange[];
  fingerprint: string;
}

/** Policy, then proof, then review. A change that a human must approve goes through the gate as well. */
export async function vet(session: Session, task: Task, candidate: Commit): Promise<Passed | AttemptEnd> {
  const { store, redact } = session;
  const changes = await readDiff(store.git, candidate.parent, candidate.id);
  const objections = await inspect(session, changes);
  const fatal = objections.filter((objection) => objection.effect === "fail");
  if (fatal.length > 0) {
    await discardDraft(session, task.id);
    return { kind: "failed", reason: redact(fatal.map((objection) => objection.text).join("\n")) };
  }

  const fingerprint = fingerprintOf(changes);
  if (task.denied.includes(fingerprint))
    return { kind: "failed", reason: "It is the very diff that the maintainer sent back. Act on what they said." };
  const isApproved = task.approved === fingerprint;
  const objected = objections.map((objection) => redact(objection.text));
  const policyHolds = isApproved ? [] : objected;
  const mayWarn = !task.warned && hasAttemptsLeft(session, task);
  if (policyHolds.length > 0 && mayWarn)
    return warning([...policyHolds, ...new Set(objections.flatMap(({ advice }) => advice ?? []))]);

  const tested = await testCandidate(session, task, { candidate, changes, isApproved });
  const holds = [...policyHolds, ...tested.holds];
  if (holds.length > 0 && mayWarn) return warning(holds, tested.failure);

  const { proof } = tested;
  const held = [...objected, ...tested.holds];
  const failure = tested.failure ?? (await review(session, task, { candidate, changes, fingerprint, proof, held }));
  if (holds.length > 0) return finishHeld(session, task, { candidate, changes, fingerprint }, holds, failure);
  if (failure) return failure;

  const trailers = {
    milestone: session.milestone.name,
    proof: proof?.kind ?? "none",
    undo: proof?.undo ?? [],
  } as const;
  const message = formatMessage({ ...parseMessage(candidate.message), ...trailers });
  return { kind: "passed", candidate: { ...candidate, message }, changes, fingerprint };
}

/** Takes a held change as far as it can go, so that the human decides once, on finished work. */
async function finishHeld(
  session: Session,
  task: Task,
  { candidate, changes, fingerprint }: Omit<Passed, "kind">,
  reasons: string[],
  earlier: Failed | undefined,
): Promise<AttemptEnd> {
  const failure = earlier ?? (await gateHeld(session, task.id, candidate));
  // A new dependency is installed only after approval, so no further attempt could get past that.
  const hasManifest = changes.some((change) => session.rules.protectedAs(change.path) === "manifest or lockfile");
  const canRetry = hasAttemptsLeft(session, task) && (!hasManifest || failure?.byReviewer);
  return failure && canRetry ? failure : { kind: "held", fingerprint, reasons, unfinished: failure?.reason };
}

function warning(holds: string[], failure?: Failed): Failed {
  const advice = "Do without these if the task allows. If it does not, leave them, and say why: a human will decide.";
  return {
    kind: "failed",
    warned: true,
    reason: [`It would be held: ${holds.join("\n")}`, advice, failure?.reason].filter(Boolean).join("\n"),
  };
}

async function gateHeld({ checker, state, emit }: Session, owner: string, commit: Commit): Promise<Failed | undefined> {
  emit({ type: "step", id: owner, step: "gate" });
  const run = await checker.gate({ commit, approved: commit.parent, owner, purpose: "gate" });
  if (run.result !== "passed") return { kind: "failed", reason: `The gate is red:\n${excerpt(run.output, 2500)}` };
  record(state.progress, owner, "The gate passed.", { gate: excerpt(run.output, 1000) });
  return undefined;
}
