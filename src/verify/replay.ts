import { allOf } from "../config/all-of.ts";
import type { Commit } from "../git/commits.ts";
import { readDiff } from "../git/diff.ts";
import { type Message, type ProofKind, parseMessage } from "../git/message.ts";
import { inspect } from "./inspect.ts";
import { checkOldTests } from "./old-tests.ts";
import { excerpt } from "./output.ts";
import type { Objection } from "./policy.ts";
import { type Claim, chooseMethod, type Judging, type Proof, prove } from "./proof.ts";
import { runRed } from "./red.ts";

export interface Replayed {
  claim: Claim;
  message: Message;
  objections: Objection[];
  proof: Proof;
  gate: { passed: boolean; output: string };
}

type Subject = Omit<Claim, "pin" | "undo">;

/** Works out a commit's evidence afresh. Its message only says where to look: a pin, and its undo edits. */
export async function replay(judging: Judging, commit: Commit, approved: string): Promise<Replayed> {
  const message = parseMessage(commit.message);
  const changes = await readDiff(judging.store.git, commit.parent, commit.id);
  const claim = claimOf({ commit, approved, owner: commit.id, changes }, message);
  const [objections, oldTests, proof, gate] = await allOf(
    inspect(judging, claim.changes),
    checkOldTests(judging, claim),
    prove(judging, claim),
    judging.checker.patientGate({ ...claim, purpose: "gate" }),
  );
  const output = [excerpt(gate.output, 2500), ...(gate.result === "passed" ? [] : gate.denials())].join("\n");
  return {
    claim,
    message,
    objections: [...objections, ...oldTests],
    proof,
    gate: { passed: gate.result === "passed", output },
  };
}

/** Whether a commit that was proven on another parent would still be red without its fix. */
export async function isStillNeeded(judging: Judging, rebased: Subject): Promise<boolean> {
  const message = parseMessage(rebased.commit.message);
  if (message.proof === "none") return true;
  const claim = claimOf(rebased, message);
  const method = chooseMethod(claim, judging.rules);
  return !("refusal" in method) && "red" in (await runRed(judging, claim, method));
}

function claimOf(subject: Subject, { proof, undo }: Message): Claim {
  return { ...subject, pin: proof === "pin", undo };
}

/** The proof that a commit's trailer claims and the replay could not confirm. */
export function falseClaim({ message, proof }: Replayed): ProofKind | undefined {
  return message.proof && message.proof !== "none" && message.proof !== proof.kind ? message.proof : undefined;
}
