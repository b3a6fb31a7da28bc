import { EXIT, type ExitCode } from "../config/errors.ts";
import { printable } from "../firewall/text.ts";
import { shortId } from "../git/commits.ts";
import { isProven, type PullReport, vetPullRequest } from "../stages/pull-request/vet.ts";
import type { Input } from "./commands.ts";
import { createNarrator } from "./event-lines.ts";
import { watchInterrupts } from "./interrupts.ts";
import { paint, print, printError, printJson } from "./print.ts";
import { openProject } from "./project.ts";

export async function reviewCommand({ args: [given = ""], json }: Input<{ json: boolean }>): Promise<ExitCode> {
  const narrate = createNarrator();
  const report = await vetPullRequest(await openProject(), given, watchInterrupts(), (event) =>
    printError(...narrate(event)),
  );
  if (json) printJson(report);
  else print(...reportLines(report));
  return report.clean ? EXIT.finished : EXIT.workLeft;
}

function reportLines(report: PullReport): string[] {
  const { number, title, author, head, base, screen, conflicts, policy, proof, gate, review } = report;
  const check = (name: string, result: string, isGood: boolean, details: string[]): string[] => [
    `  ${name.padEnd(7)} ${(isGood ? paint.green : paint.red)(result.replaceAll("-", result === "red-green" ? "-" : " "))}`,
    ...details.flatMap((text) => printable(text).trimEnd().split("\n")).map((line) => `          ${line}`.trimEnd()),
  ];
  const hit =
    screen.result === "suspect" ? [screen.reason, `No model has read it. The quote is in ${screen.quarantine}`] : [];
  return [
    paint.bold(`#${number} ${title ?? "(title withheld)"}`),
    `By ${author}: ${shortId(head)} on ${shortId(base)}.`,
    "",
    ...check("text", screen.result, hit.length === 0, hit),
    ...check("merge", conflicts.length > 0 ? "conflicts" : "clean", conflicts.length === 0, conflicts),
    ...check(
      "policy",
      policy.length > 0 ? "objects" : "clean",
      policy.length === 0,
      policy.map(({ text }) => text),
    ),
    ...check("proof", proof.result, isProven(proof), isProven(proof) ? [] : [proof.detail]),
    ...check("gate", gate.result, gate.result === "passed", gate.result === "passed" ? [] : [gate.output]),
    ...check("review", review.verdict, review.verdict.startsWith("pass"), review.findings),
    "",
    `${report.clean ? "No check objects. Merging is your decision." : "It needs your attention."} Nothing was posted.`,
  ];
}
