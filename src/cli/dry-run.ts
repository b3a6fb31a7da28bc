import { EXIT, type ExitCode } from "../config/errors.ts";
import { plural } from "../config/plural.ts";
import { oneLine } from "../firewall/text.ts";
import { type Forecast, forecast } from "../stages/watching/forecast.ts";
import { foldedTable } from "./fold.ts";
import { paint, print, printJson } from "./print.ts";
import { openProject } from "./project.ts";

const MOST_LISTED = 50;

export async function dryRun(json: boolean | undefined): Promise<ExitCode> {
  const ahead = await forecast(await openProject());
  if (json) printJson(ahead);
  else print(...forecastLines(ahead));
  return EXIT.finished;
}

function forecastLines(ahead: Forecast): string[] {
  const { branch, triage, assess, settled, beyondCap, plan, build, closeOut, awaitsApproval, calls } = ahead;
  const issues = (label: string, numbers: number[]): string[][] => {
    const more = numbers.length > MOST_LISTED ? ` and ${numbers.length - MOST_LISTED} more` : "";
    const listed = numbers.slice(0, MOST_LISTED).map((number) => `#${number}`);
    return numbers.length > 0 ? [[label, `${plural(numbers.length, "issue")}: ${listed.join(", ")}${more}`]] : [];
  };
  const group = (label: string, lines: string[]): string[][] =>
    lines.map((line, at) => [at === 0 ? label : "", oneLine(line, 200)]);
  const rows = [
    ...issues("Triage", triage),
    ...issues("Look for replies", assess),
    ...group(
      "No agent needed",
      settled.map(({ number, route, reason }) => `#${number} ${route}: ${reason}`),
    ),
    ...issues("Plan", plan),
    ...group("Build", [
      ...build.map(({ id, title }) => `${id} ${title}`),
      ...(triage.length + plan.length > 0 ? ["a task for each issue that is queued"] : []),
      ...(awaitsApproval ? ["but nothing until you approve the plan"] : []),
    ]),
    ...group("Close out", closeOut ? ["the gate, the smoke test and the judge"] : []),
    ...issues("Leave for later", beyondCap),
  ];
  const next = branch ? "maintainer-loop run" : "maintainer-loop milestone sweep-1, then maintainer-loop run";
  return [
    `${paint.bold("Dry run")} ${branch ? `of ${branch}` : "with no milestone open"}. No model was called, and nothing was changed.`,
    ...(rows.length > 0 ? foldedTable(rows, "  ") : ["  There is nothing to do."]),
    ...(calls.firstTry > 0 ? ["", ...costLines(ahead), `Next: ${next}`] : []),
  ];
}

function costLines({ calls, spentUsd, capUsd, mostUsd, unpriced }: Forecast): string[] {
  if (mostUsd === 0)
    return [
      paint.yellow(
        `It would stop at once: $${spentUsd.toFixed(2)} is spent, and limits.costUsd is $${capUsd}. Raise that first.`,
      ),
    ];
  const cap = `$${mostUsd.toFixed(2)}${spentUsd > 0 ? `, which is left of $${capUsd}` : ""} (limits.costUsd)`;
  return [
    `With one task an issue, it takes ${plural(calls.firstTry, "agent call")} if all passes at once, and ${calls.everyAttempt} if every attempt is used.`,
    unpriced.length === 0
      ? `It can cost at most ${cap}, plus the turn that each agent is in when it gets there.`
      : `It stops when reported prices reach ${cap}.`,
    ...unpriced.map(({ kind, always }) =>
      paint.yellow(
        `The ${kind} agent ${always ? "reports no price" : "may report no price"}. Such calls are bounded only by limits.issues, attempts and time.`,
      ),
    ),
  ];
}
