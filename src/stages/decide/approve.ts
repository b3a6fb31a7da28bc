import { LoopError } from "../../config/errors.ts";
import { acknowledgeFinding } from "../../guard/state.ts";
import { type Marks, readMarks } from "../../state/inbox-marks.ts";
import { record, WHOLE } from "../../state/progress.ts";
import { describeWait } from "../build/schedule.ts";
import type { Project } from "../milestone.ts";
import { type Choice, refuseAll } from "./choose.ts";
import { type Decided, decideTask } from "./decided.ts";
import { heldItem, type Item, type ItemOf } from "./items.ts";
import { postDrafts } from "./post.ts";

/** Checks every choice, and only then approves them. */
export async function approve(project: Project, choices: Choice[]): Promise<Decided[]> {
  const marks = readMarks(project.state);
  refuseAll(choices.map((choice) => whyNot(choice, marks)));
  const decided: Decided[] = [];
  for (const { item } of choices) decided.push({ id: item.id, ...(await approveItem(project, item)) });
  return decided;
}

/** Approves a held task if its diff has this fingerprint, and otherwise throws a `LoopError` that says why not. */
export async function approveHeld(project: Project, id: string, fingerprint: string): Promise<void> {
  const task = project.state.plan.get(id);
  if (task?.state !== "held") throw new LoopError(`${id} is not held.`);
  await approve(project, [{ item: await heldItem(project, task), fingerprint: fingerprint.toLowerCase() }]);
}

function whyNot({ item, fingerprint }: Choice, { shown }: Marks): string | undefined {
  const { id, stamp } = item;
  const look = `Read it first: maintainer-loop inbox ${id.replace("#", "")}`;
  if (item.kind === "held") {
    if (!item.changes)
      return `The change that ${id} held is gone from this repository. Deny it to have it built again.`;
    const seen = fingerprint ?? shown[id] ?? item.task.fingerprint;
    return seen === stamp
      ? undefined
      : `${id} now holds the diff ${stamp}, not ${seen ?? "one that was shown"}. ${look}`;
  }
  if (item.kind === "issue" || item.kind === "draft")
    return (shown[id] ?? stamp) === stamp ? undefined : `${id} has changed since inbox showed it. ${look}`;
  if (item.kind === "close-out" && ["passed", "overruled"].includes(item.milestone.judge ?? ""))
    return "The judge is not in the way, and a red gate or smoke test cannot be approved. Mend it, and run again.";
  return undefined;
}

async function approveItem(project: Project, item: Item): Promise<Omit<Decided, "id">> {
  const { repo, state } = project;
  switch (item.kind) {
    case "held":
      decideTask(state, item.task, `You approved the diff ${item.stamp}.`, { state: "pending", approved: item.stamp });
      return {
        text: `The diff ${item.stamp} is approved. It is reviewed and gated again before it lands.`,
        runs: true,
      };
    case "blocked":
      return { text: retry(project, item), runs: true };
    case "issue":
      state.triage.update(item.id, { cleared: true });
      record(state.progress, item.id, "You cleared it.");
      return { text: "Cleared. It will be triaged afresh.", runs: true };
    case "draft":
      return postDrafts(project, [item.id]);
    case "labels":
      return postDrafts(
        project,
        item.outcomes.map((outcome) => outcome.id),
        "label",
      );
    case "plan":
      state.plan.setHead({ approval: "given", submitted: state.plan.all().map((task) => task.id) });
      record(state.progress, WHOLE, "You approved the plan.");
      return { text: "The plan is approved.", runs: true };
    case "close-out":
      state.plan.change(() => {
        if (state.plan.head()?.closedAt !== item.milestone.closedAt)
          throw new LoopError("The branch was judged again just now. Look again: maintainer-loop inbox");
        state.plan.setHead({ judge: "overruled" });
      });
      record(state.progress, WHOLE, "You overruled the judge.");
      return { text: "The judge is overruled, for the branch as it is now." };
    case "finding":
      acknowledgeFinding(repo.root, item.id);
      return { text: "Acknowledged." };
  }
}

function retry({ state, config }: Project, { task }: ItemOf<"blocked">): string {
  const after = task.after.filter((id) => (state.plan.get(id)?.state ?? "dropped") !== "dropped");
  const values = { state: "pending" as const, extraAttempts: task.attempts, behind: false, after };
  decideTask(state, task, "You granted it fresh attempts.", values);
  const freed = task.after.filter((id) => !after.includes(id));
  return [
    `It gets fresh attempts, up to ${config.limits.attempts}.`,
    freed.length > 0 && `It no longer follows ${freed.join(", ")}.`,
    describeWait({ ...task, after }, state.plan.all()),
  ]
    .filter(Boolean)
    .join(" ");
}
