import { posix } from "node:path";
import { allOf } from "../../config/all-of.ts";
import type { FileChange } from "../../git/change.ts";
import type { Commit } from "../../git/commits.ts";
import { parseMessage } from "../../git/message.ts";
import type { Task } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { issueId } from "../../state/triage.ts";
import { checkOldTests } from "../../verify/old-tests.ts";
import { type Claim, type Proof, prove } from "../../verify/proof.ts";
import { weighUnproven } from "../../verify/unproven.ts";
import type { Session } from "../session/session.ts";
import type { Failed } from "./settle.ts";

/** What a candidate's tests mean for its task. With neither a hold nor a failure, it may land even if unproven. */
export interface Tested {
  proof?: Extract<Proof, { red: string }>;
  holds: string[];
  failure?: Failed;
}

const UNPROVEN = "It changes source code for someone without write permission, and no test proves the change.";

/** `isApproved`: a person has accepted this very diff, with its manifests and whatever its tests leave unproven. */
export async function testCandidate(
  session: Session,
  task: Task,
  { candidate, changes, isApproved }: Subject,
): Promise<Tested> {
  session.emit({ type: "step", id: task.id, step: "proof" });
  const { undo } = parseMessage(candidate.message);
  const claim: Claim = {
    commit: candidate,
    approved: isApproved ? candidate.id : candidate.parent,
    owner: task.id,
    changes,
    pin: task.kind === "pin" || pinsAnotherFix(session, changes, undo),
    undo,
    mendsOldCode: task.kind !== "feature",
  };
  const [proof, oldTests] = await allOf(prove(session, claim), isApproved ? [] : checkOldTests(session, claim));
  // Tests that fail in their new form are a plain failure; their old form says nothing more.
  if (proof.kind === "failing") return { holds: [], failure: { kind: "failed", reason: proof.reason } };

  const { progress } = session.state;
  const holds = oldTests.map((objection) => objection.text);
  if (proof.kind !== "unproven") {
    const summary = `${proof.kind}: ${proof.tests.join(", ") || "the gate"}`;
    record(progress, task.id, "Its test fails without the fix and passes with it.", { proof: summary, red: proof.red });
    return { proof, holds };
  }

  const weight = isApproved
    ? "land"
    : weighUnproven({ ...task, title: specTitle(session, task) }, changes, session.rules);
  if (weight === "fail" && !proof.inPart) return { holds, failure: { kind: "failed", reason: proof.reason } };
  record(progress, task.id, "No test proves it.", { proof: "none", red: "" });
  return { holds: weight === "land" ? holds : [...holds, proof.inPart ? proof.reason : UNPROVEN] };
}

interface Subject {
  candidate: Commit;
  changes: FileChange[];
  isApproved: boolean;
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

/** The task's own title is the planner's, who has no say in what needs a proof. */
function specTitle({ state }: Session, task: Task): string {
  return (task.issue && !task.repairs && state.triage.get(issueId(task.issue))?.title) || task.title;
}
