import { plural } from "../config/plural.ts";
import { oneLine } from "../firewall/text.ts";
import { shortId } from "../git/commits.ts";
import { formatSpend, UNSANDBOXED } from "../stages/close-out/report.ts";
import type { Dossier, DossierCommit } from "../stages/dossier/dossier.ts";
import { fold, foldedTable } from "./fold.ts";
import { paint, tint } from "./print.ts";
import { standing } from "./summary.ts";

/** The milestone for a terminal: the page without its diffs and outputs. */
export function reportLines(dossier: Dossier): string[] {
  const { branch, base, commits, attention, notLanded, closeOut, issues, beyondCap, spend } = dossier;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", paint.bold(title), ...lines] : [];
  const concerns = attention.flatMap(({ kind, id, title, reasons }) => [
    [id, tint(kind), line(title)],
    ...reasons.map((reason) => ["", "", paint.dim(line(reason))]),
  ]);
  const waiting = notLanded.filter(({ id }) => !attention.some((concern) => concern.id === id));
  const checks = closeOut.result === "due" ? ["Not run on this tip yet."] : closeOut.checks;
  return [
    `${paint.bold(branch)} is ${standing(dossier)}: ${plural(commits.length, "commit")} since ${shortId(base)}; ${formatSpend(spend)}.`,
    ...(dossier.unsandboxed ? [paint.red(UNSANDBOXED)] : []),
    ...section("Needs attention", foldedTable(concerns, "  ")),
    ...section("Commits", commits.flatMap(commitLines)),
    ...section(
      "Other tasks",
      foldedTable(
        waiting.map(({ id, state, title }) => [id, tint(state), line(title)]),
        "  ",
      ),
    ),
    ...section(
      "Close-out",
      [...checks, ...closeOut.findings].map((text) => `  ${line(text)}`),
    ),
    ...section("Issues", [
      ...foldedTable(
        issues.map(({ number, route, outcome }) => [`#${number}`, tint(route), line(outcome)]),
        "  ",
      ),
      ...(beyondCap.length > 0 ? [`  Beyond the cap: ${beyondCap.map((number) => `#${number}`).join(", ")}`] : []),
    ]),
    ...(commits.length > 0 ? ["", "With specs, test output and diffs: maintainer-loop report --html report.html"] : []),
  ];
}

function commitLines({ id, subject, task, proof, evidence, diff }: DossierCommit): string[] {
  const facts = [
    task ? line(task) : "not the loop's",
    tint(task && proof && proof !== "none" ? proof : "unproven"),
    `+${diff.added} -${diff.removed} in ${plural(diff.files.length + diff.moreFiles, "file")}`,
    evidence?.verdict && `review: ${evidence.verdict}`,
    evidence && `${plural(evidence.attempts, "attempt")}, ${formatSpend(evidence.spend)}`,
  ];
  const details = [
    facts.filter(Boolean).join("; "),
    ...(evidence?.findings ?? []).map((each) => paint.yellow(line(each))),
  ];
  return [
    `  ${paint.dim(shortId(id))}  ${line(subject)}`,
    ...details.flatMap((detail) => fold(" ".repeat(11), detail)),
  ];
}

function line(text: string): string {
  return oneLine(text, 1000);
}
