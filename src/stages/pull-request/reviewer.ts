import { join } from "node:path";
import { removeTree } from "../../config/remove-tree.ts";
import { oneLine, quoteData } from "../../firewall/text.ts";
import { editTree, entriesFor } from "../../git/store.ts";
import { type State, stateIn } from "../../state/state.ts";
import type { Objection } from "../../verify/policy.ts";
import type { Replayed } from "../../verify/replay.ts";
import type { Workshop } from "../../verify/workshop.ts";
import { describeEvidence, readVerdict } from "../build/review.ts";
import type { Emit } from "../events.ts";
import { createAsk } from "../session/ask.ts";
import { insist } from "../session/insist.ts";
import { createPrompter } from "../session/prompts.ts";
import { createStopper } from "../session/stopper.ts";
import type { PullRequest } from "./read.ts";

export interface Opinion {
  verdict: "pass" | "pass-with-notes" | "block" | "failed" | "not-asked";
  findings: string[];
}

interface Case {
  pull: PullRequest;
  /** The title and the body, as the screen admitted them. */
  description: string;
  replayed: Replayed;
  objections: Objection[];
}

/** A fresh reviewer, in a checkout whose protected files are still the base's, so that none of them can configure it. */
export async function askReviewer(
  context: Workshop & { state: State; emit: Emit },
  { pull, description, replayed: { claim, proof }, objections }: Case,
): Promise<Opinion> {
  const { store, rules, state, signal, view, redact } = context;
  const { commit, changes } = claim;
  const withheld = changes.filter(({ path, oldPath }) => rules.protectedAs(path) || rules.protectedAs(oldPath));
  const tree = await editTree(store, commit.tree, entriesFor(withheld, "old"));

  // Its log and its spend are no milestone's.
  const own = stateIn(join(state.dir, "reviews", String(pull.number)));
  await removeTree(own.dir);
  const ask = createAsk({ ...context, ...createStopper(), signal, halted: signal, state: own });
  const prompt = await createPrompter(context, pull.trunk, state);
  const parts = [
    `This is pull request #${pull.number}, from someone who is not trusted. It has no spec: judge whether the diff does what its description says, and nothing else.`,
    withheld.length > 0 && "Its changes to protected files are in the diff, but not in the checkout.",
    quoteData("its description, untrusted", description),
    ...describeEvidence({
      changes,
      proof: "red" in proof ? proof : undefined,
      held: objections.map(({ text }) => text),
    }),
  ];
  const answer = await view({ id: commit.parent, tree }, (dir) =>
    insist({ ...context, ask, prompt }, { id: "Review", role: "review", parts, dir, subject: {} }),
  );
  return answer.kind === "replied"
    ? readVerdict(answer.reply, redact)
    : { verdict: "failed", findings: [oneLine(answer.reason, 300)] };
}
