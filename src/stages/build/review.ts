import type { Finding, Reply } from "../../agents/replies.ts";
import { oneLine, quoteData } from "../../firewall/text.ts";
import type { FileChange } from "../../git/change.ts";
import type { Commit } from "../../git/commits.ts";
import { formatPatch } from "../../git/patch.ts";
import type { Task } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import type { Proof } from "../../verify/proof.ts";
import type { Session } from "../session/session.ts";
import { describeTask } from "./builder.ts";
import type { Failed } from "./settle.ts";

export interface Evidence {
  candidate: Commit;
  changes: FileChange[];
  fingerprint: string;
  proof: Extract<Proof, { red: string }> | undefined;
  /** The policy's objections, which are a human's to decide. */
  held: string[];
}

const MAX_PATCH_BYTES = 200_000;

/** A fresh, read-only reviewer gets the spec, the diff and the red output, and nothing of the builder's story. */
export async function review(session: Session, task: Task, evidence: Evidence): Promise<Failed | undefined> {
  const { id, issue } = task;
  const { candidate, fingerprint } = evidence;
  if (task.reviewed === fingerprint && task.candidate === candidate.id) return undefined;

  session.emit({ type: "idle", id });
  const answer = await session.slots(() => {
    session.halted.throwIfAborted();
    session.emit({ type: "step", id, step: "review" });
    const prompt = session.prompt("review", [...describeTask(session, task), ...describeEvidence(evidence)]);
    const subject = { issue, task: id, attempt: task.attempts + 1 };
    // At the parent, `git log` does not show the builder's account of its work.
    return session.view({ id: candidate.parent, tree: candidate.tree }, (dir) =>
      session.ask({ id, role: "review", prompt, workspace: { dir }, subject }),
    );
  });
  if (answer.kind === "failed") {
    return {
      kind: "failed",
      byReviewer: true,
      keepsCandidate: true,
      reason: `The reviewer gave no verdict. ${answer.reason}`,
    };
  }

  const { verdict, findings } = readVerdict(answer.reply, session.redact);
  record(session.state.progress, id, `The reviewer's verdict: ${verdict}.`, { verdict, findings });
  if (verdict === "block")
    return { kind: "failed", byReviewer: true, reason: ["The reviewer blocked it.", ...findings].join("\n") };
  session.state.plan.update(id, { reviewed: fingerprint });
  return undefined;
}

export function describeEvidence({ changes, proof, held }: Pick<Evidence, "changes" | "proof" | "held">): string[] {
  return [
    quoteData("diff", formatPatch(changes, MAX_PATCH_BYTES)),
    proof
      ? quoteData("the tests' output without the fix; with it they pass", proof.red)
      : "No test proves this change, so only your reading does.",
    proof?.undo.length
      ? quoteData("the undo edits that took the behaviour out for that run", JSON.stringify(proof.undo, null, 1))
      : "",
    held.length > 0
      ? `A human decides on these points, so do not block for them alone:\n${quoteData("policy", held.join("\n"))}`
      : "",
  ];
}

/** A high finding blocks, whatever the verdict says. */
export function readVerdict(
  reply: Reply<"review">,
  redact: (text: string) => string,
): { verdict: Reply<"review">["verdict"]; findings: string[] } {
  const describe = ({ severity, task, path, line, text }: Finding): string => {
    const place = [task, path && `${path}${line ? `:${line}` : ""}`].filter(Boolean).join(", ");
    return oneLine(redact(`${severity}${place && ` (${place})`}: ${text}`), 1000);
  };
  const isBlocked = reply.findings.some((finding) => finding.severity === "high");
  return { verdict: isBlocked ? "block" : reply.verdict, findings: reply.findings.map(describe) };
}
