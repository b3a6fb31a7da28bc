import { plural } from "../../config/plural.ts";
import { readTip } from "../../git/branch.ts";
import { isOpen } from "../../state/plan.ts";
import { record, WHOLE } from "../../state/progress.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import type { Issue, IssueHead } from "../../trackers/tracker.ts";
import type { Session } from "../session/session.ts";
import { examine } from "./examine.ts";
import { deliver, routeIssue } from "./route.ts";
import { type Selection, selectIssues } from "./select-issues.ts";

/** Gives every open issue an outcome, `jobs` at a time. `onWork` is called as soon as it is known that there is any. */
export async function triage(session: Session, onWork: () => void = () => {}): Promise<void> {
  const { state, slots, emit } = session;
  const selection = await selectIssues(session, session.milestone.name);
  const total = selection.triage.length + selection.settled.length;
  if (selection.triage.length > 0) onWork();
  if (total > 0) emit({ type: "stage", stage: "triage", total });
  recordSelection(session, selection);

  const again = new Set(
    [...selection.triage, ...selection.settled.map(({ head }) => head)].map((head) => issueId(head.number)),
  );
  for (const { id } of state.triage.all()) if (!again.has(id)) await deliver(session, id);
  for (const { head, outcome } of selection.settled) {
    dropEarlierTasks(session, head.number);
    await routeIssue(session, issueId(head.number), { ...seen(head), ...outcome });
  }
  await session.together([
    ...selection.triage.map((head) => triageIssue(session, head.number)),
    ...selection.assess.map((head) => slots(() => assessReply(session, head.number))),
  ]);
  state.triage.setHead({ underWay: false });
}

/** `wanted`: the maintainer asked for this issue by number. */
export async function triageIssue(session: Session, number: number, wanted = false): Promise<void> {
  const id = issueId(number);
  const result = await session.slots(async () => {
    session.halted.throwIfAborted();
    const issue = await session.tracker.read(number);
    if (!issue?.open) return undefined;
    const last = session.state.triage.get(id);
    // Clearing vouches for the text that the person could see, and not for what was added since.
    const cleared = last?.cleared === true && !hasChanged(issue, last);
    const tip = await readTip(session.repo, session.milestone.branch);
    return { ...seen(issue), ...(await examine(session, issue, tip, { cleared, wanted: wanted || cleared })) };
  });
  if (!result) return;
  dropEarlierTasks(session, number);
  await routeIssue(session, id, { ...result, milestone: session.milestone.name });
}

/** Tells the human what triage makes of an answer. The route and the label stay until they clear it. */
async function assessReply(session: Session, number: number): Promise<void> {
  const { state, tracker } = session;
  const id = issueId(number);
  session.halted.throwIfAborted();
  const [issue, last] = [await tracker.read(number), state.triage.get(id)];
  if (!issue || !last) return;
  if (!hasChanged(issue, last)) return state.triage.update(id, seen(issue));

  const tip = await readTip(session.repo, session.milestone.branch);
  const outcome = await examine(session, issue, tip, { cleared: false, wanted: false });
  const assessment = describeAssessment(outcome);
  state.triage.update(id, { ...(outcome.failed ? {} : seen(issue)), assessment });
  record(state.progress, id, `The question was answered. ${assessment}`);
  session.emit({ type: "notice", text: `${id} was answered. ${assessment}`, answered: id });
}

function describeAssessment({ route, title, question, reason }: Partial<Outcome>): string {
  if (route === "queued") return `That is enough to queue it: ${title}`;
  if (route === "needs-info") return `It is still unclear: ${question}`;
  return `${route === "skip" ? "It could be skipped" : "It needs a moderator"}: ${reason}`;
}

function seen({ revision, commentCount }: IssueHead): Partial<Outcome> {
  return { revision, commentCount };
}

/** Whether it was edited since triage saw it, or has a new comment that is not the loop's own. */
function hasChanged(issue: Issue, last: Outcome): boolean {
  const fresh = issue.commentCount - last.commentCount;
  return (
    issue.revision !== last.revision || (fresh > 0 && issue.comments.slice(-fresh).some((comment) => !comment.own))
  );
}

function recordSelection({ state, config, emit }: Session, { triage, closed, beyondCap }: Selection): void {
  const ids = beyondCap.map((head) => issueId(head.number));
  state.triage.change(() => {
    for (const id of closed) state.triage.remove(id);
    state.triage.setHead({ beyondCap: ids, underWay: triage.length > 0 });
  });
  if (!state.progress.get(WHOLE)) record(state.progress, WHOLE, "Read the tracker.");
  if (ids.length > 0) {
    emit({
      type: "notice",
      text: `${plural(ids.length, "more issue")} must wait for a later milestone: limits.issues is ${config.limits.issues}.`,
    });
  }
}

/** A new outcome replaces the spec that they were planned from. */
function dropEarlierTasks({ state }: Session, issue: number): void {
  for (const task of state.plan.all()) {
    if (task.issue === issue && isOpen(task)) {
      state.plan.update(task.id, { state: "dropped", reasons: ["Its issue was triaged again."] });
    }
  }
}
