import { plural } from "../../config/plural.ts";
import { record, WHOLE } from "../../state/progress.ts";
import { freeTaskId, requireMilestone, type State } from "../../state/state.ts";
import { issueId } from "../../state/triage.ts";
import { describeCloseOut } from "../close-out/report.ts";
import type { Project } from "../milestone.ts";
import { type Choice, refuseAll } from "./choose.ts";
import { type Decided, decideTask } from "./decided.ts";
import { giveUpIssue, giveUpTask, markDropped } from "./give-up.ts";
import type { Item, ItemOf } from "./items.ts";

type Deniable = Exclude<Item, { kind: "finding" }>;

/** Checks every choice, and only then denies them. */
export async function deny(project: Project, choices: Choice[], reason: string): Promise<Decided[]> {
  refuseAll(choices.map(whyNot));
  const decided: Decided[] = [];
  for (const { item } of choices) {
    if (item.kind !== "finding") decided.push({ id: item.id, ...(await denyItem(project, item, reason)) });
  }
  return decided;
}

function whyNot({ item, fingerprint }: Choice): string | undefined {
  if (item.kind === "finding")
    return `${item.id} is a fact about the repository, so it cannot be denied. Undo its cause, or approve it.`;
  return fingerprint && fingerprint !== item.stamp
    ? `${item.id} now holds the diff ${item.stamp}, not ${fingerprint}.`
    : undefined;
}

async function denyItem(project: Project, item: Deniable, reason: string): Promise<Omit<Decided, "id">> {
  const { state } = project;
  const said = `Denied by the maintainer: ${reason}`;
  switch (item.kind) {
    case "held":
      sendBack(state, item, reason);
      return {
        text: `Sent back: the next attempt sees your reason. To give it up instead: maintainer-loop drop ${item.id}`,
        runs: true,
      };
    case "blocked":
      return { text: await giveUpTask(project, item.task, said) };
    case "issue":
      return { text: await giveUpIssue(project, item.id, said) };
    case "draft":
      state.triage.update(item.id, { comment: undefined, ...(item.outcome.label === "draft" && { label: undefined }) });
      record(state.progress, item.id, `You dismissed the draft: ${reason}`);
      return { text: "The draft is dismissed. The issue still needs information." };
    case "labels":
      state.triage.change(() => {
        for (const { id } of item.outcomes) state.triage.update(id, { label: undefined });
      });
      return { text: `Dismissed ${plural(item.outcomes.length, "label")}.` };
    case "plan":
      return { text: replan(state, item, reason), runs: true };
    case "close-out":
      return {
        text: `${openRepair(state, item, reason)} will mend it, and the branch is then judged again.`,
        runs: true,
      };
  }
}

function sendBack(state: State, { task, stamp }: ItemOf<"held">, reason: string): void {
  decideTask(state, task, `You denied the diff ${stamp}: ${reason}`, {
    state: "pending",
    feedback: [...task.feedback, reason],
    denied: [...task.denied, ...(stamp ? [stamp] : [])],
    // The held attempt is over, and costs none of those that were left.
    attempts: task.attempts + 1,
    extraAttempts: task.extraAttempts + 1,
    candidate: undefined,
    fingerprint: undefined,
    approved: undefined,
  });
}

/** The approval goes on waiting, so the new plan is not built unseen. */
function replan(state: State, { tasks }: ItemOf<"plan">, reason: string): string {
  const fresh = tasks.filter((task) => task.issue && !task.repairs && !task.attempts && !task.candidate);
  const others = state.plan
    .all()
    .filter(({ id, state }) => state !== "dropped" && !fresh.some((task) => task.id === id));
  // An issue is planned as a whole, so one with a task under way keeps its other tasks.
  const dropped = fresh.filter((task) => !others.some((other) => other.issue === task.issue));
  state.plan.setHead({ planFeedback: [...requireMilestone(state).planFeedback, reason] });
  for (const task of dropped) {
    state.triage.update(issueId(task.issue ?? 0), { planned: false });
    markDropped(state, task, `The plan was sent back: ${reason}`);
  }
  const kept = tasks.filter((task) => !dropped.includes(task)).map((task) => task.id);
  const rest = kept.length > 0 ? ` Left as they are, to edit in PLAN.md or to drop: ${kept.join(", ")}.` : "";
  return `${plural(dropped.length, "task")} will be planned again with your reason, and wait for your approval.${rest}`;
}

function openRepair(state: State, { milestone }: ItemOf<"close-out">, reason: string): string {
  const title = "Mend what close-out found";
  const found = [describeCloseOut(milestone).join(" "), ...milestone.findings].join("\n- ");
  const id = state.plan.change(() => {
    const free = freeTaskId(state);
    state.plan.put(free, {
      title,
      state: "pending",
      // Not trusted, since the findings are a model's words: an unproven change to source code is held.
      kind: "chore",
      problem: `The maintainer says: ${reason}\n\nThe check of the whole branch found:\n- ${found}`,
      acceptance: ["What the maintainer asks for is done.", "What the branch has fixed stays fixed."],
      repairs: milestone.closedAt,
    });
    return free;
  });
  record(state.progress, id, "Opened at your request.", { title });
  record(state.progress, WHOLE, `You sent the branch back: ${reason}`);
  return id;
}
