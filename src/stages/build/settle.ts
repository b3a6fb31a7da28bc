import type { Reply } from "../../agents/replies.ts";
import { plural } from "../../config/plural.ts";
import { checkQuestion } from "../../firewall/question.ts";
import { clip } from "../../firewall/text.ts";
import type { FileChange } from "../../git/change.ts";
import { type Commit, shortId } from "../../git/commits.ts";
import { shelveLogs } from "../../state/logs.ts";
import type { Task } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { issueId } from "../../state/triage.ts";
import { gist } from "../../verify/output.ts";
import { LANDED } from "../session/reconcile.ts";
import type { Session } from "../session/session.ts";
import { forModerator, isWithheld, routeIssue } from "../triage/route.ts";

export interface Failed {
  kind: "failed";
  /** For the next builder, and for the human. */
  reason: string;
  warned?: boolean;
  byReviewer?: boolean;
  /** The build was not at fault, so the next attempt starts from its review. */
  keepsCandidate?: boolean;
  /** Another change got to these files first. That costs no attempt. */
  conflicts?: string[];
}

export type AttemptEnd =
  | Failed
  | { kind: "landed"; commit: Commit; changes: FileChange[]; gateOutput: string }
  /** `unfinished` says which check it has not passed. */
  | { kind: "held"; fingerprint: string; reasons: string[]; unfinished: string | undefined }
  | { kind: "referred"; reply: Extract<Reply<"build">, { outcome: "needs-info" | "moderator" }> }
  | { kind: "withdrawn"; reason: string };

/** Whether another attempt follows, should the current one fail. */
export function hasAttemptsLeft({ config }: Session, task: Task): boolean {
  return task.attempts + 1 < config.limits.attempts + task.extraAttempts;
}

/** Records how an attempt ended. The task is `pending` afterwards only if it gets another. */
export async function settleAttempt(session: Session, task: Task, end: AttemptEnd): Promise<void> {
  const { plan, triage } = session.state;
  if (end.kind === "landed") {
    const files = end.changes.slice(0, 20).map((change) => change.path);
    settleTask(session, task, { ...LANDED, commit: end.commit.id, files }, end.gateOutput);
    if (task.issue && !task.repairs)
      triage.update(issueId(task.issue), { fixed: `${shortId(end.commit.id)} on ${session.milestone.branch}` });
    return;
  }
  // What a person has set meanwhile stands.
  const written = plan.get(task.id)?.state;
  if (written && written !== "pending" && written !== "running") return;

  if (end.kind === "withdrawn") settleTask(session, task, { state: "dropped", reasons: [end.reason] });
  else if (end.kind === "referred") await refer(session, task, end.reply);
  else if (end.kind === "failed") fail(session, task, end);
  else {
    const reasons = [...end.reasons, ...(end.unfinished ? [`Not yet passed: ${gist(end.unfinished, 200)}`] : [])];
    settleTask(session, task, {
      state: "held",
      reasons,
      fingerprint: end.fingerprint,
      reviewed: undefined,
      lastFailure: end.unfinished ?? "",
    });
  }
}

export function settleTask(
  { state, emit }: Session,
  { id, title }: Task,
  values: Partial<Task> & Pick<Task, "state">,
  gate?: string,
): void {
  state.plan.update(id, values);
  const detail = values.commit ? shortId(values.commit) : (values.reasons?.join(" ") ?? "");
  const story = values.commit ? `Landed as ${detail}.` : `Now ${values.state}. ${detail}`;
  record(state.progress, id, story, { title, ...(gate === undefined ? {} : { gate }) });
  emit({ type: "settled", id, state: values.state, title, detail });
}

function fail(session: Session, task: Task, { reason, warned, keepsCandidate, conflicts }: Failed): void {
  const attempts = task.attempts + 1;
  const values: Partial<Task> = {
    attempts,
    lastFailure: clip(reason, 4000),
    reviewed: undefined,
    ...(warned && { warned }),
    ...(!keepsCandidate && { candidate: undefined }),
    ...(conflicts && { extraAttempts: task.extraAttempts + 1, files: [...new Set([...task.files, ...conflicts])] }),
  };
  record(session.state.progress, task.id, `Attempt ${attempts} was refused. ${gist(reason, 600)}`, {
    title: task.title,
  });
  session.emit({ type: "refused", id: task.id, attempt: attempts, reason: gist(reason, 300) });
  if (conflicts || hasAttemptsLeft(session, task)) session.state.plan.update(task.id, { ...values, state: "pending" });
  else
    settleTask(session, task, {
      ...values,
      state: "blocked",
      reasons: [`${plural(attempts, "attempt")} failed. The last: ${gist(reason, 300)}`],
    });
}

/** The builder found that a person is needed, so the issue gets the route that triage would have given it. */
async function refer(
  session: Session,
  task: Task,
  reply: Extract<AttemptEnd, { kind: "referred" }>["reply"],
): Promise<void> {
  const id = task.issue ? issueId(task.issue) : task.id;
  const outcome =
    reply.outcome === "moderator"
      ? forModerator(session, id, reply)
      : checkQuestion(reply.question).length > 0
        ? forModerator(session, id, { category: "human-decision", reason: `The builder asks: ${reply.question}` })
        : { route: "needs-info" as const, question: session.redact(reply.question) };
  const isSecret = reply.outcome === "moderator" && isWithheld(reply.category);
  if (isSecret) shelveLogs(session.state, task.id, "quarantine");
  const said = "question" in outcome ? `The builder asks: ${outcome.question}` : outcome.reason;
  if (task.issue && !task.repairs) await routeIssue(session, id, outcome);
  settleTask(session, task, { state: "blocked", attempts: task.attempts + 1, reasons: [said] });
}
