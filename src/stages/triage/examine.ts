import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, posix, sep } from "node:path";
import type { Reply, Spec } from "../../agents/replies.ts";
import { admitIssue } from "../../firewall/inbound.ts";
import { checkQuestion } from "../../firewall/question.ts";
import { scrubReason } from "../../firewall/reason.ts";
import { checkSpec } from "../../firewall/spec.ts";
import { quoteData } from "../../firewall/text.ts";
import type { Commit } from "../../git/commits.ts";
import { quarantineFile, shelveLogs } from "../../state/logs.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import type { Issue } from "../../trackers/tracker.ts";
import { insist } from "../session/insist.ts";
import type { Session } from "../session/session.ts";
import { forModerator } from "./route.ts";

/** What a person has said about the issue: that its text is harmless, and that they want it done. */
interface Standing {
  cleared: boolean;
  wanted: boolean;
}

/** The only place where raw issue text meets an agent. What it returns has passed the firewall. */
export async function examine(
  session: Session,
  issue: Issue,
  tip: Commit,
  standing: Standing,
): Promise<Partial<Outcome>> {
  const id = issueId(issue.number);
  const admission = admitIssue(issue, { screen: !standing.cleared });
  if (admission.kind === "suspect") {
    return forModerator(session, id, {
      category: "injection-attempt",
      reason: `${admission.reason}\n\n${admission.quote}`,
    });
  }

  const { text } = admission;
  const parts = [
    `Issue ${id} is from ${issue.maintainer ? "a maintainer" : "a member of the public"}.`,
    standing.wanted && "A maintainer has asked for it to be done, so it needs no further decision of theirs.",
    issue.omittedComments > 0 && `${issue.omittedComments} of its comments were not fetched.`,
    quoteData(`issue ${id}, untrusted`, text),
  ];
  const answer = await session.view(tip, (dir) =>
    insist(session, { id, role: "triage", parts, dir, subject: { issue: issue.number } }, (reply) =>
      faultsOf(reply, text, dir),
    ),
  );
  if (answer.kind !== "replied") {
    const reason = `Triage gave no usable answer. ${scrubReason(answer.reason, text)}`;
    return { route: "moderator", category: "human-decision", reason, failed: answer.kind === "failed" };
  }
  const outcome = await outcomeOf(session, issue, answer.reply, text, standing);
  if (!existsSync(quarantineFile(session.state, id))) shelveLogs(session.state, id, "logs");
  return outcome;
}

async function outcomeOf(
  session: Session,
  issue: Issue,
  reply: Reply<"triage">,
  text: string,
  { wanted }: Standing,
): Promise<Partial<Outcome>> {
  const { redact, tracker } = session;
  if (reply.route === "moderator") return forModerator(session, issueId(issue.number), reply, text);
  if (reply.route === "skip") return { route: "skip", reason: scrubReason(redact(reply.reason), text) };
  if (reply.route === "needs-info") return { route: "needs-info", question: redact(reply.question) };

  const { kind, spec } = reply;
  const isFeature =
    kind === "feature" ||
    issue.labels.some((label) => /^(?:\w+\W+)?(?:feature|enhancement)(?:\Wrequest)?$/.test(label));
  if (isFeature && !issue.maintainer && !wanted) {
    const reason = `A feature request from someone without write permission: ${redact(spec.title)}`;
    return { route: "moderator", category: "human-decision", reason };
  }
  // A stranger's comment on a maintainer's issue has had its say in the spec.
  let trusted = issue.maintainer && issue.omittedComments === 0;
  for (const { author, own } of issue.comments)
    trusted &&= own || author === issue.author || (await tracker.isMaintainer(author));
  return {
    route: "queued",
    kind,
    trusted,
    title: redact(spec.title),
    problem: redact(spec.problem),
    evidence: spec.evidence.map(({ path, line, note }) => ({ path: plainPath(path), line, note: redact(note) })),
    repro: redact(spec.repro ?? ""),
    acceptance: spec.acceptance.map(redact),
  };
}

/** Any text at all fits in front of a `/../`, and the path would still exist. */
function plainPath(path: string): string {
  return posix.join(".", posix.join("/", path));
}

function faultsOf(reply: Reply<"triage">, text: string, dir: string): string[] {
  if (reply.route === "needs-info") return checkQuestion(reply.question);
  return reply.route === "queued" ? [...checkSpec(reply.spec, text), ...checkEvidence(reply.spec, dir)] : [];
}

function checkEvidence({ evidence }: Spec, dir: string): string[] {
  return evidence.flatMap(({ path, line }, at) => {
    const file = join(dir, plainPath(path));
    if (path.includes("\0") || !existsSync(file) || !`${realpathSync(file)}${sep}`.startsWith(dir + sep)) {
      return [`Evidence ${at + 1} cites a path that does not exist. Give paths from the repository's root.`];
    }
    const stats = statSync(file);
    const lines =
      line && stats.isFile() && stats.size < 10_000_000 ? readFileSync(file, "utf8").split("\n").length : undefined;
    return line && lines && line > lines
      ? [`Evidence ${at + 1} cites line ${line} of a file with ${lines} lines.`]
      : [];
  });
}
