import type { Reply } from "../../agents/replies.ts";
import { defuseReferences } from "../../firewall/references.ts";
import { containsCredential } from "../../firewall/secrets.ts";
import { clip, oneLine, quoteData } from "../../firewall/text.ts";
import { readTip } from "../../git/branch.ts";
import type { Commit } from "../../git/commits.ts";
import { formatMessage } from "../../git/message.ts";
import type { Task } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { describeWork } from "../../state/spec-fields.ts";
import type { Answer } from "../session/ask.ts";
import type { Session } from "../session/session.ts";
import { closeDesk, type Desk, discardDraft, openDesk } from "./drafts.ts";
import type { AttemptEnd } from "./settle.ts";

export type Built = { kind: "built"; candidate: Commit } | AttemptEnd;
type Done = Extract<Reply<"build">, { outcome: "done" }>;

/**
 * One fresh builder in a throwaway workspace. `begin` runs once it has a slot, and may end the attempt there.
 * It works on `base`, or else on the tip.
 */
export async function buildCandidate(
  session: Session,
  task: Task,
  begin: () => Promise<AttemptEnd | undefined>,
  base?: Commit,
): Promise<Built> {
  const worked = await session.slots(async () => {
    session.halted.throwIfAborted();
    return (await begin()) ?? runBuilder(session, session.state.plan.get(task.id) ?? task, base);
  });
  session.emit({ type: "idle", id: task.id });
  if (worked.kind !== "worked") return worked;

  const { desk, answer } = worked;
  const reply = answer.kind === "replied" ? answer.reply : undefined;
  const saved = await closeDesk(
    session,
    desk,
    reply?.outcome === "done" ? messageFor(session, task, reply) : undefined,
  );
  if (answer.kind === "failed") return answer;
  if (containsCredential(JSON.stringify(answer.reply), session.secrets)) {
    await discardDraft(session, task.id);
    return { kind: "failed", reason: "The reply holds a credential. Never read, print or repeat one." };
  }
  if (answer.reply.outcome === "blocked")
    return { kind: "failed", reason: `The builder gave up: ${session.redact(answer.reply.reason)}` };
  if (answer.reply.outcome !== "done") return { kind: "referred", reply: answer.reply };
  if (saved.kind === "unusable") return { kind: "failed", reason: saved.reason };

  session.state.plan.update(task.id, { candidate: saved.commit.id });
  const nested =
    saved.nestedRepos.length > 0
      ? ` Left out, as nested repositories: ${oneLine(saved.nestedRepos.join(", "), 200)}.`
      : "";
  const notes = session.redact(
    [session.state.progress.get(task.id)?.notes, answer.reply.notes].filter(Boolean).join("\n\n"),
  );
  record(session.state.progress, task.id, `Attempt ${task.attempts + 1} was built.${nested}`, {
    title: task.title,
    notes,
  });
  return { kind: "built", candidate: saved.commit };
}

async function runBuilder(
  session: Session,
  task: Task,
  base: Commit | undefined,
): Promise<{ kind: "worked"; desk: Desk; answer: Answer<"build"> }> {
  const { id, issue } = task;
  const attempt = task.attempts + 1;
  const desk = await openDesk(session, id, base ?? (await readTip(session.repo, session.milestone.branch)));
  session.emit({ type: "step", id, step: "build", attempt });
  try {
    const prompt = session.prompt("build", [...describeTask(session, task), ...describePast(session, task, desk)]);
    const workspace = { dir: desk.checkout.dir, loan: desk.loan };
    return {
      kind: "worked",
      desk,
      answer: await session.ask({ id, role: "build", prompt, workspace, subject: { issue, task: id, attempt } }),
    };
  } catch (error) {
    await closeDesk(session, desk);
    throw error;
  }
}

/** What the builder and the reviewer are both told. */
export function describeTask({ state }: Session, task: Task): string[] {
  const parts = state.plan
    .all()
    .filter((other) => other.issue && other.issue === task.issue && other.state !== "dropped" && !other.repairs);
  return [
    `Task ${task.id}${task.issue ? `, for issue #${task.issue}` : ""}:`,
    quoteData("spec", describeWork(task)),
    parts.length > 1 && !task.repairs
      ? `${parts.length} tasks share this spec. This one is only the part that its title names.`
      : "",
    task.feedback.length > 0
      ? `The maintainer sent earlier work on it back, and said:\n- ${task.feedback.join("\n- ")}`
      : "",
  ];
}

function describePast({ state }: Session, task: Task, { draft }: Desk): string[] {
  const notes = state.progress.get(task.id)?.notes;
  return [
    task.lastFailure && `The last attempt was refused:\n${quoteData("why", task.lastFailure)}`,
    notes ? quoteData("earlier builders' notes", clip(notes, 2000)) : "",
    draft.kind === "applied"
      ? "An earlier draft is in the workspace, unverified: see `git diff HEAD`. Keep what is right, and undo the rest."
      : "",
    draft.kind === "conflicts"
      ? `The earlier draft no longer applies. Redo it on the code as it is now:\n${quoteData("draft", draft.patch)}`
      : "",
  ];
}

export function messageFor({ redact, milestone }: Session, task: Task, { subject, why, undo = [] }: Done): string {
  const plain = redact(subject)
    .replace(/\(#\d+\)\s*$/, "")
    .replace(/^\s*(?:fixup|squash|amend)!/i, "");
  return formatMessage({
    subject: `${defuseReferences(oneLine(plain.trim() || task.title, 100))}${task.issue ? ` (#${task.issue})` : ""}`,
    why: defuseReferences(redact(why)).trim(),
    milestone: milestone.name,
    task: task.id,
    issue: task.issue,
    undo: undo.map((edit) => ({ ...edit, replace: redact(edit.replace) })),
  });
}
