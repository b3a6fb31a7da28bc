import type { Reply } from "../agents/replies.ts";
import { clip, oneLine, quoteData } from "../firewall/text.ts";
import { readTip } from "../git/branch.ts";
import { unplanned } from "../state/overview.ts";
import type { Plan } from "../state/plan.ts";
import { isOpen } from "../state/plan.ts";
import { record, WHOLE } from "../state/progress.ts";
import { describeWork, workOf } from "../state/spec-fields.ts";
import { freeTaskId } from "../state/state.ts";
import { issueId, numberOf, type Outcome } from "../state/triage.ts";
import { insist } from "./session/insist.ts";
import type { Session } from "./session/session.ts";

type Proposal = Reply<"plan">["tasks"];

/** Gives every queued issue a task. */
export async function plan(session: Session): Promise<void> {
  const { state, emit } = session;
  const queued = unplanned(state.triage.all(), state.plan.all());
  if (queued.length === 0) return;
  emit({ type: "stage", stage: "plan", total: queued.length });

  const issues = queued.map(numberOf);
  const existing = state.plan.all().filter(isOpen);
  // A dropped task never lands, so one that followed it would never start.
  const existingIds = state.plan.all().flatMap((task) => (task.state === "dropped" ? [] : [task.id]));
  const feedback = state.plan.head()?.planFeedback ?? [];
  const parts = [
    feedback.length > 0 && `The maintainer sent an earlier plan back, and said:\n- ${feedback.join("\n- ")}`,
    existing.length > 0 &&
      `Already planned, and allowed in "after":\n${existing.map((task) => `${task.id}: ${task.title}`).join("\n")}`,
    `Number your tasks from ${freeTaskId(state)}.`,
    ...queued.map((outcome) => quoteData(`issue ${outcome.id}`, clip(describeWork({ ...outcome, repro: "" }), 1500))),
  ];
  const tip = await readTip(session.repo, session.milestone.branch);
  const answer = await session.slots(() =>
    session.view(tip, (dir) =>
      insist(session, { id: WHOLE, role: "plan", parts, dir, subject: { issues } }, ({ tasks }) =>
        checkPlan(tasks, issues, existingIds),
      ),
    ),
  );
  if (answer.kind === "replied") return addTasks(session, answer.reply.tasks);

  // The planner adds only order, so the night is not lost without it.
  const text = `The planner gave no usable plan, so each issue gets one task, in triage order. ${oneLine(answer.reason, 300)}`;
  record(state.progress, WHOLE, text);
  emit({ type: "notice", text });
  planPlainly(session, queued);
}

/** One task an issue, with no model. */
export function planPlainly(session: Session, queued: Outcome[]): void {
  const tasks = queued.map((outcome) => ({
    id: outcome.id,
    issue: numberOf(outcome),
    title: outcome.title,
    files: [...new Set(outcome.evidence.map((place) => place.path))],
    after: [],
  }));
  addTasks(session, tasks);
}

function checkPlan(tasks: Proposal, issues: number[], existingIds: string[]): string[] {
  const ids = tasks.map((task) => task.id);
  const faults = [
    ...issues
      .filter((issue) => !tasks.some((task) => task.issue === issue))
      .map((issue) => `Issue #${issue} has no task.`),
    ...tasks.flatMap(({ id, issue, after }, at) => [
      ...(issues.includes(issue) ? [] : [`${id} is for issue #${issue}, which is not among the queued ones.`]),
      ...(ids.indexOf(id) < at ? [`${id} is used twice.`] : []),
      ...after
        .filter((other) => !ids.includes(other) && !existingIds.includes(other))
        .map((other) => `${id} follows ${other}, which does not exist.`),
    ]),
    ...(tasks.length > 3 * issues.length ? ["There are too many tasks. Make one for each issue."] : []),
  ];
  let waiting = tasks;
  for (let before = Number.POSITIVE_INFINITY; waiting.length < before; ) {
    before = waiting.length;
    const unordered = new Set(waiting.map((task) => task.id));
    waiting = waiting.filter((task) => task.after.some((other) => unordered.has(other)));
  }
  return waiting.length > 0
    ? [...faults, `"after" forms a cycle among ${waiting.map((task) => task.id).join(", ")}.`]
    : faults;
}

/** The runner copies each spec itself, so planning cannot weaken it. */
function addTasks({ state, redact, emit }: Session, proposal: Proposal): void {
  const ids = new Map<string, string>();
  state.plan.change(() => {
    for (const { id: wanted, issue, title, files } of proposal) {
      const outcome = state.triage.get(issueId(issue));
      if (!outcome) continue;
      const id = freeTaskId(state, wanted);
      ids.set(wanted, id);
      const paths = files.map((file) => redact(file).replace(/^\.\//, ""));
      state.plan.put(id, { ...workOf(outcome), title: redact(title), state: "pending", issue, files: paths });
    }
    for (const { id, after } of proposal)
      state.plan.update(ids.get(id) ?? "", { after: after.map((other) => ids.get(other) ?? other) });
    followSuccessors(state.plan, [...ids.values()]);
  });
  state.triage.change(() => {
    for (const { issue } of proposal) state.triage.update(issueId(issue), { planned: true });
  });
  const added = [...ids.values()].flatMap((id) => state.plan.get(id) ?? []);
  // A history reserves the id, should the task be deleted.
  state.progress.change(() => {
    for (const { id, title } of added) record(state.progress, id, "Planned.", { title });
  });
  for (const { id, issue, title } of added) emit({ type: "planned", id, issue, title });
}

/** An issue that was edited is planned anew, and what followed its dropped task must not wait for that for ever. */
function followSuccessors(plan: Plan, added: string[]): void {
  const tasks = plan.all();
  // One that follows nothing itself cannot close a cycle.
  const fresh = tasks.filter(({ id, after }) => added.includes(id) && after.length === 0);
  const successorOf = (id: string): string => {
    const old = tasks.find((task) => task.id === id && task.state === "dropped");
    return (old && fresh.find((task) => task.issue === old.issue)?.id) ?? id;
  };
  for (const { id, after } of tasks) if (after.length > 0) plan.update(id, { after: after.map(successorOf) });
}
