import { LoopError } from "../../config/errors.ts";
import { plural } from "../../config/plural.ts";
import { oneLine } from "../../firewall/text.ts";
import { shortId } from "../../git/commits.ts";
import { type Added, addHouseRule } from "../../state/house-rules.ts";
import { taskRef } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { type AttemptEnd, settleAttempt } from "../build/settle.ts";
import { buildMilestone } from "../run.ts";
import type { Session } from "../session/session.ts";
import { forModerator } from "../triage/route.ts";
import { findRewritable, type Landed } from "./landed.ts";
import { type Rebuilt, rebuild } from "./rebuild.ts";
import { rewrite } from "./rewrite.ts";

export interface Revision {
  id: string;
  feedback: string;
  /** The feedback is about this commit only, and makes no house rule. */
  once: boolean;
}

/** Rebuilds one commit in its place. Returns the ids that must be landed for it to be done, or none if it failed. */
export async function revise(session: Session, { id, feedback, once }: Revision): Promise<string[]> {
  const { state, emit } = session;
  const landed = await findRewritable(session, id);
  record(state.progress, id, `You sent ${shortId(landed.commit.id)} back: ${feedback}`);
  if (!once) emit({ type: "notice", text: describeRule(addHouseRule(state, feedback, id)) });

  emit({ type: "stage", stage: "build", total: 1 });
  const rebuilt = await rebuild(session, landed, feedback);
  const { end } = rebuilt;
  if (end.kind !== "landed" && end.kind !== "held") {
    const text = `${id} was not revised, and ${shortId(landed.commit.id)} stays. ${oneLine(whyNot(session, id, end), 400)}`;
    record(state.progress, id, text);
    emit({ type: "notice", text });
    return [];
  }
  const ejected = await replace(session, landed, { ...rebuilt, end });
  if (end.kind === "landed") await buildMilestone(session, ejected);
  else
    emit({ type: "notice", text: `${shortId(landed.commit.id)} is off the branch while its revision waits for you.` });
  return [id, ...ejected];
}

/** A revision that a person must approve takes the old commit off the branch, and waits like any held change. */
async function replace(
  session: Session,
  { commit: old }: Landed,
  { end, task, history }: Rebuilt & { end: Extract<AttemptEnd, { kind: "landed" | "held" }> },
): Promise<string[]> {
  const { repo, state, milestone } = session;
  const { id, feedback, attempts, extraAttempts, warned, candidate } = task;
  const carried = { feedback, attempts, extraAttempts, warned };
  let ejected: string[];
  try {
    // Read again, since a person may have added commits while the builder worked.
    const landed = await findRewritable(session, id);
    if (landed.commit.id !== old.id) throw new LoopError(`${milestone.branch} was rewritten meanwhile. Try again.`);
    const waiting = { task: { ...carried, state: "pending" as const, candidate } };
    ejected = await rewrite(session, landed, end.kind === "landed" ? { commit: end.commit } : waiting);
  } catch (error) {
    if (!(error instanceof LoopError) || !candidate) throw error;
    const ref = taskRef(milestone.name, `revised-${id}`);
    await repo.git.text(["update-ref", ref, candidate]);
    throw new LoopError(`${error.message}\nThe revision is saved: git show ${ref}`, error.exitCode);
  }

  const { story = [], notes, proof, red, verdict, findings } = history;
  state.plan.update(id, carried);
  state.progress.change(() => {
    const told = [...(state.progress.get(id)?.story ?? []), ...story];
    state.progress.put(id, { story: told.toSorted(byTime), notes, proof, red, verdict, findings });
  });
  await settleAttempt(session, task, end);
  return ejected;
}

function byTime(a: string, b: string): number {
  return Date.parse(a.split(" ", 1).join()) - Date.parse(b.split(" ", 1).join()) || 0;
}

function whyNot(session: Session, id: string, end: Exclude<AttemptEnd, { kind: "landed" | "held" }>): string {
  if (end.kind !== "referred") return end.reason;
  if (end.reply.outcome === "moderator") return forModerator(session, id, end.reply).reason;
  return `The builder asks: ${session.redact(end.reply.question)}`;
}

function describeRule(added: Added): string {
  if (added.kind === "known") return "That is already a house rule, in .loop/RULES.md.";
  if (added.kind === "no-room")
    return 'The house rules have no room for that, so it is kept under "Not in use" in .loop/RULES.md.';
  const moved = added.retired > 0 ? ` To make room, ${plural(added.retired, "older rule")} went out of use.` : "";
  return `That is now a house rule, in .loop/RULES.md.${moved}`;
}
