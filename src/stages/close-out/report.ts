import { join } from "node:path";
import { plural } from "../../config/plural.ts";
import { readText, writeText } from "../../config/text-file.ts";
import { oneLine } from "../../firewall/text.ts";
import { shortId } from "../../git/commits.ts";
import { parseMessage } from "../../git/message.ts";
import { FORMAT } from "../../state/ledger-text.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import type { Milestone, Task } from "../../state/plan.ts";
import { lacksPrices, type Spend, spendOf, WHOLE } from "../../state/progress.ts";
import { numberOf, type Outcome } from "../../state/triage.ts";
import type { Project } from "../milestone.ts";

export const UNSANDBOXED =
  "sandbox.kind is none: agents and their code can read and change all that you can, so the promises of containment and of the firewall are waived.";

const [START, END] = [
  "<!-- Rewritten by every run, down to the next comment. -->",
  "<!-- What you write below this line is kept. -->",
];

/** Writes REPORT.md anew, between its two markers. */
export async function writeReport(project: Project): Promise<void> {
  const path = join(project.state.dir, "REPORT.md");
  const old = readText(path) ?? "";
  const [start, end] = [old.indexOf(START), old.indexOf(END)];
  const [above, below] =
    start >= 0 && end > start ? [old.slice(0, start), old.slice(end + END.length)] : ["", `\n${old}`];
  const report = formatReport(project, await readOverview(project.repo, project.state));
  const text = `${above}${START}\n<!-- Format: ${FORMAT} -->\n${report}\n${END}${below}`;
  if (text !== old) writeText(path, text);
}

function formatReport({ state, config }: Project, overview: Overview): string {
  const { milestone, commits, tasks, issues, beyondCap } = overview;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`## ${title}`, lines.map((line) => `- ${line}`).join("\n")] : [];
  const landed = commits.map(({ id, message }) => {
    const { subject, task, proof } = parseMessage(message);
    if (!task) return `${shortId(id)} ${inert(subject)} (not the loop's)`;
    const history = state.progress.get(task);
    const facts = [
      task,
      !proof || proof === "none" ? "**unproven**" : `proof: ${proof}`,
      `review: ${history?.verdict ?? "pass"}`,
      formatSpend(spendOf(history ? [history] : [])),
    ];
    return [
      `${shortId(id)} ${inert(subject)} (${facts.join("; ")})`,
      ...(history?.findings ?? []).map((finding) => `  - ${inert(finding)}`),
    ].join("\n");
  });
  const flakes =
    state.progress.get(WHOLE)?.story.filter((line) => /^\S+ The (?:gate|smoke test) is flaky/.test(line)) ?? [];
  const closeOut =
    overview.closeOut === "due" ? ["Not run on this tip yet."] : milestone.closedAt ? describeCloseOut(milestone) : [];
  return `${[
    `# ${milestone.name}: ${overview.complete ? "complete" : "not complete"}`,
    `${plural(commits.length, "commit")} on \`${milestone.branch}\` since ${shortId(milestone.base)}. Spend: ${formatSpend(overview.spend)}.`,
    ...(config.sandbox.kind === "none" ? [`**${UNSANDBOXED}**`] : []),
    ...section(
      "Not landed",
      tasks.flatMap((task) =>
        task.state === "landed"
          ? []
          : [`${task.id} ${inert(task.title)}: **${task.state}**. ${inert(task.reasons.join(" "))}`],
      ),
    ),
    ...section("Commits", landed),
    ...section("Close-out", [...closeOut, ...[...milestone.findings, ...flakes].map(inert)]),
    ...section("Issues", [
      ...issues.map((issue) => `${issue.id} ${issue.route}: ${inert(describeOutcome(issue, tasks))}`),
      ...(beyondCap.length > 0
        ? [
            `Beyond the cap of ${config.limits.issues}, for a later milestone (${beyondCap.length}): ${beyondCap.join(", ")}`,
          ]
        : []),
    ]),
  ].join("\n\n")}\n`;
}

export function describeCloseOut({
  gate,
  smoke,
  culprit,
  judge,
}: Pick<Milestone, "gate" | "smoke" | "culprit" | "judge">): string[] {
  const smokes = {
    passed: "The smoke test passed.",
    none: "No smoke test ran: there is no loop/smoke.sh.",
    failed: `The smoke test is red, from ${shortId(culprit ?? "")} on.`,
    "failed-on-base": "The smoke test is red, and so it is on the base: no commit is to blame.",
  };
  const judges = {
    passed: "The judge passed it.",
    blocked: "The judge blocked it.",
    failed: "The judge gave no verdict.",
    overruled: "You overruled the judge's block.",
  };
  return [
    gate === "passed" ? "The gate passed." : "The gate is red.",
    smokes[smoke ?? "none"],
    judges[judge ?? "failed"],
  ];
}

/** One sentence on what became of an issue. */
export function describeOutcome(outcome: Outcome, tasks: Task[]): string {
  if (outcome.route !== "queued")
    return [outcome.reason || outcome.question, outcome.assessment && `Answered. ${outcome.assessment}`]
      .filter(Boolean)
      .join(" ");
  const own = tasks.filter((task) => task.issue === numberOf(outcome)).map((task) => `${task.id} ${task.state}`);
  return `${outcome.title} (${own.join(", ") || (outcome.planned ? "deleted from the plan" : "not planned yet")})`;
}

export function formatSpend(spend: Spend): string {
  const { calls, unpriced, costUsd, inputTokens, outputTokens } = spend;
  const price = lacksPrices(spend)
    ? "no price reported"
    : `$${costUsd.toFixed(2)}${unpriced > 0 ? ` and ${unpriced} without a price` : ""}`;
  const tokens = inputTokens + outputTokens;
  return [plural(calls, "call"), tokens > 0 && `${tokens.toLocaleString("en")} tokens`, price]
    .filter(Boolean)
    .join(", ");
}

/** Outside text as one line that Markdown renders as it reads: no link, image or HTML. */
export function inert(text: string): string {
  return oneLine(text, 1000).replace(/[\\[\]<>`*]/g, "\\$&");
}
