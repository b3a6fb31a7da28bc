import { existsSync } from "node:fs";
import { plural } from "../../config/plural.ts";
import { defuseReferences } from "../../firewall/references.ts";
import { clip, oneLine } from "../../firewall/text.ts";
import { type Commit, shortId } from "../../git/commits.ts";
import { parseMessage, trailerValues } from "../../git/message.ts";
import { quarantineFile } from "../../state/logs.ts";
import type { Overview } from "../../state/overview.ts";
import type { History } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { issueId } from "../../state/triage.ts";
import { shortHash } from "../../trackers/conventions.ts";
import { describeCloseOut, inert, UNSANDBOXED } from "../close-out/report.ts";
import type { PullText } from "./pulls.ts";

export interface PullFacts {
  state: State;
  overview: Overview;
  /** From PROGRESS.md, with every secret masked that a scanner finds. */
  histories: History[];
  /** The commits of the milestone that this pull request brings. */
  commits: Commit[];
  /** Whether they are the whole branch, which is what close-out speaks of. */
  isWhole: boolean;
  isSandboxed: boolean;
  redact(text: string): string;
}

/** GitHub takes 65,536 characters. */
const MAX_BODY = 65_000;
const START = /<!-- maintainer-loop: publish rewrites this, down to the next comment\. (\w+) -->/;
const END = "<!-- maintainer-loop: what you write below this line is kept. -->";
const DETAILS = ["outputs", "findings", "subjects", "none"] as const;
type Detail = (typeof DETAILS)[number];

/** The title and the body. What a person wrote outside the markers stays, and so does a title that they changed. */
export function composePull(facts: PullFacts, current?: { title: string; body?: string | null }): PullText {
  const old = current?.body ?? "";
  const start = START.exec(old);
  const end = start ? old.indexOf(END, start.index) : -1;
  const [above, below] =
    start && end > 0 ? [old.slice(0, start.index), old.slice(end + END.length)] : [old && `${old}\n\n`, ""];
  const own = titleOf(facts);
  const title = current && start?.[1] !== shortHash(current.title) ? current.title : own;
  const marker = `<!-- maintainer-loop: publish rewrites this, down to the next comment. ${shortHash(own)} -->`;
  for (const detail of DETAILS) {
    const body = `${above}${marker}\n\n${describe(facts, detail)}\n\n${END}${below}`;
    if (body.length <= MAX_BODY) return { title, body };
  }
  return { title, body: old };
}

function titleOf({ commits, overview, isWhole, redact }: PullFacts): string {
  const subject = parseMessage(commits[0]?.message ?? "").subject;
  const more = commits.length > 1 ? `, and ${commits.length - 1} more` : "";
  if (isWhole && more) return `${overview.milestone.name}: ${plural(commits.length, "commit")} from maintainer-loop`;
  return defuseReferences(oneLine(redact(subject), 180)) + more;
}

function describe(facts: PullFacts, detail: Detail): string {
  const { overview, commits, isWhole, isSandboxed } = facts;
  const { milestone, closeOut, complete } = overview;
  const closing =
    closeOut === "due" || !milestone.closedAt ? ["Close-out has not run on this tip."] : describeCloseOut(milestone);
  return [
    `${plural(commits.length, "commit")} of the milestone \`${milestone.name}\`, written by agents under maintainer-loop.`,
    isWhole
      ? [...(complete ? [] : ["**The milestone is not complete.**"]), ...closing].join(" ")
      : "The gate passed on this branch's own base. Proof and review are from the milestone's branch.",
    !isSandboxed && `**${UNSANDBOXED}**`,
    closedIssues(facts)
      .map((issue) => `Closes #${issue}`)
      .join("\n"),
    ...(detail === "none" ? [] : commits.map((commit) => describeCommit(facts, commit, detail))),
    detail !== "outputs" && "Some evidence is left out, to fit GitHub's limit.",
    "To replay each proof and gate: `maintainer-loop verify`",
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** An issue with a task that is still to land stays open. */
function closedIssues({ commits, overview }: PullFacts): number[] {
  const named = commits.flatMap(({ message }) => trailerValues(message, "Issue").map(Number));
  return [...new Set(named)].filter((issue) => {
    const tasks = overview.tasks.filter((task) => task.issue === issue && task.state !== "dropped");
    return tasks.length > 0 && tasks.every((task) => task.state === "landed");
  });
}

function describeCommit(facts: PullFacts, { id, message }: Commit, detail: Detail): string {
  const { state, overview, histories, redact } = facts;
  const { subject, why, task, issue, proof, milestone } = parseMessage(message);
  // Escaping takes a scoped name out of its code span, where it would be a team's mention again.
  const prose = (text: string): string => inert(defuseReferences(oneLine(redact(text), 1000))).replaceAll("@", "＠");
  const heading = `### ${shortId(id)} ${prose(subject)}`;
  if (!task) return `${heading}\n\nAdded by a person.`;
  const isWithheld = [task, ...(issue ? [issueId(issue)] : [])].some((of) => existsSync(quarantineFile(state, of)));
  const history =
    milestone === overview.milestone.name && !isWithheld ? histories.find((each) => each.id === task) : undefined;
  const proven = proof && proof !== "none";
  const summary = [
    proven ? `- Proof: ${prose(history?.proof || proof)}` : "- **Unproven:** no test shows this change.",
    `- Review: ${history?.verdict ?? "pass"}`,
  ];
  if (detail === "subjects") return `${heading}\n\n${summary.join("\n")}`;
  const output = (label: string, text: string | undefined): string =>
    detail === "outputs" && text ? fold(label, redact(text)) : "";
  return [
    heading,
    why && `Why: ${prose(why)}`,
    [...summary, ...(history?.findings ?? []).map((finding) => `  - ${prose(finding)}`)].join("\n"),
    output("The tests without the fix", history?.red),
    output("The gate with it", history?.gate),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function fold(label: string, output: string): string {
  const text = defuseReferences(clip(output, 2000)).replaceAll("<!--", "<! --");
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `<details><summary>${label}</summary>\n\n${fence}text\n${text}\n${fence}\n\n</details>`;
}
