import { posix } from "node:path";
import { allOf } from "../config/all-of.ts";
import type { FileChange } from "../git/change.ts";
import type { Commit } from "../git/commits.ts";
import { fingerprintOf, readDiff } from "../git/diff.ts";
import { formatMessage, parseMessage } from "../git/message.ts";
import type { Task } from "../state/plan.ts";
import { record } from "../state/progress.ts";
import { issueId } from "../state/triage.ts";
import { inspect } from "../verify/inspect.ts";
import { checkOldTests } from "../verify/old-tests.ts";
import { excerpt } from "../verify/output.ts";
import { type Claim, prove } from "../verify/proof.ts";
import { type Weight, weighUnproven } from "../verify/unproven.ts";
import { discardDraft } from "./drafts.ts";
import { review } from "./review.ts";
import type { Session } from "./session.ts";
import { type AttemptEnd, type Failed, hasAttemptsLeft } from "./settle.ts";

/** A candidate that may land, once the gate passes on top of the branch. */
export interface Passed {
  kind: "passed";
  /** With the message that it will land under. */
  candidate: Commit;
  changes: FileChange[];
  fingerprint: string;
}

const UNPROVEN = "It changes source code for someone without write permission, and no test proves the change.";

/** Policy, then proof, then review. A change that a human must approve goes through the gate as well. */
export async function vet(session: Session, task: Task, candidate: Commit): Promise<Passed | AttemptEnd> {
  const { store, rules, redact } = session;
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
  const holds = isApproved ? [] : objections.map((objection) => redact(objection.text));
  const mayWarn = !task.warned && hasAttemptsLeft(session, task);
  if (holds.length > 0 && mayWarn) return warning(holds);

  session.emit({ type: "step", id: task.id, step: "proof" });
  const message = parseMessage(candidate.message);
  const approved = isApproved ? candidate.id : candidate.parent;
  const claim: Claim = {
    commit: candidate,
    approved,
    owner: task.id,
    changes,
    pin: task.kind === "pin" || pinsAnotherFix(session, changes, message.undo),
    undo: message.undo,
    mendsOldCode: task.kind !== "feature",
  };
  const [proof, oldTests] = await allOf(prove(session, claim), isApproved ? [] : checkOldTests(session, claim));
  const weight = proof.kind === "unproven" && !isApproved ? weigh(session, task, changes, proof.inPart) : undefined;
  let failure: Failed | undefined =
    "reason" in proof && (proof.kind === "failing" || weight === "fail")
      ? { kind: "failed", reason: proof.reason }
      : undefined;
  // Tests that fail in their new form are a plain failure; their old form says nothing more.
  if (proof.kind !== "failing") holds.push(...oldTests.map((objection) => objection.text));
  if (weight === "hold") holds.push(proof.kind === "unproven" && proof.inPart ? proof.reason : UNPROVEN);
  if (holds.length > 0 && mayWarn) return warning(holds, failure);

  const proven = "red" in proof ? proof : undefined;
  if (!failure) {
    const summary = proven ? `${proven.kind}: ${proven.tests.join(", ") || "the gate"}` : "none";
    record(
      session.state.progress,
      task.id,
      proven ? "Its test fails without the fix and passes with it." : "No test proves it.",
      { proof: summary, red: proven?.red ?? "" },
    );
    failure = await review(session, task, {
      candidate,
      changes,
      fingerprint,
      proof: proven,
      held: [...objections, ...oldTests].map((objection) => objection.text),
    });
  }
  if (holds.length === 0) {
    const final = formatMessage({
      ...message,
      milestone: session.milestone.name,
      proof: proven?.kind ?? "none",
      undo: proven?.undo ?? [],
    });
    return failure ?? { kind: "passed", candidate: { ...candidate, message: final }, changes, fingerprint };
  }

  failure ??= await gateHeld(session, claim);
  // A new dependency is installed only after approval, so no further attempt could get past that.
  const needsApproval =
    changes.some((change) => rules.protectedAs(change.path) === "manifest or lockfile") && !failure?.byReviewer;
  if (failure && !needsApproval && hasAttemptsLeft(session, task)) return failure;
  return { kind: "held", fingerprint, reasons: holds, unfinished: failure?.reason };
}

/** Two issues often have one cause. The second task then adds only a test, and undoes what the first one landed. */
function pinsAnotherFix({ state, rules }: Session, changes: FileChange[], undo: Claim["undo"]): boolean {
  const landed = state.plan.all().flatMap((task) => (task.state === "landed" ? task.files : []));
  return (
    undo.length > 0 &&
    undo.every(({ path }) => landed.includes(posix.normalize(path))) &&
    changes.every(({ path }) => rules.roleOf(path) !== "source")
  );
}

function weigh({ state, rules }: Session, task: Task, changes: FileChange[], inPart?: true): Weight {
  // The task's title is the planner's, who has no say in what needs a proof.
  const title = (task.issue && !task.repairs && state.triage.get(issueId(task.issue))?.title) || task.title;
  const weight = weighUnproven({ ...task, title }, changes, rules);
  return weight === "fail" && inPart ? "hold" : weight;
}

function warning(holds: string[], failure?: Failed): Failed {
  const advice = "Do without these if the task allows. If it does not, leave them, and say why: a human will decide.";
  return {
    kind: "failed",
    warned: true,
    reason: [`It would be held: ${holds.join("\n")}`, advice, failure?.reason].filter(Boolean).join("\n"),
  };
}

async function gateHeld({ checker, state, emit }: Session, claim: Claim): Promise<Failed | undefined> {
  emit({ type: "step", id: claim.owner, step: "gate" });
  const run = await checker.gate({ ...claim, purpose: "gate" });
  if (run.result !== "passed") return { kind: "failed", reason: `The gate is red:\n${excerpt(run.output, 2500)}` };
  record(state.progress, claim.owner, "The gate passed.", { gate: excerpt(run.output, 1000) });
  return undefined;
}
