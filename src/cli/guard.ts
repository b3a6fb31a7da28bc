import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { plural } from "../config/plural.ts";
import { oneLine } from "../firewall/text.ts";
import { shortId } from "../git/commits.ts";
import { type Scan, scanRepository } from "../guard/scan.ts";
import { openSite } from "../guard/site.ts";
import { describeFinding } from "../guard/state.ts";
import type { Input } from "./commands.ts";
import { toSarif } from "./guard-sarif.ts";
import { watchInterrupts } from "./interrupts.ts";
import { paint, print, printJson, table } from "./print.ts";
import { openProject } from "./project.ts";

type Options = Input<Record<"baseline" | "fix" | "rules" | "apply" | "yes" | "json" | "sarif", boolean>>;

const CLASHES = [
  ["baseline", "fix", "rules"],
  ["sarif", "json"],
  ["sarif", "fix", "rules"],
] as const;
const COLOURS = { clean: paint.green, findings: paint.yellow, "not-run": paint.dim, broken: paint.red };

export async function guardCommand(options: Options): Promise<ExitCode> {
  validate(options);
  const project = await openProject();
  const site = openSite(project.repo, project.config, watchInterrupts());
  if (options.fix) return (await import("./guard-fix.ts")).fixWorkflows(project, site, options);
  if (options.rules) return (await import("./guard-rules.ts")).showRules(site, options);

  const scan = await scanRepository(site, { baseline: options.baseline, fresh: true });
  if (options.sarif) printJson(toSarif(scan));
  else if (options.json) printJson(scan);
  else printScan(scan);
  if (scan.checks.some(({ status }) => status === "broken")) return EXIT.cannotRun;
  return scan.findings.length > 0 ? EXIT.workLeft : EXIT.finished;
}

function validate(options: Options): void {
  for (const names of CLASHES) {
    const given = names.filter((name) => options[name]).map((name) => `--${name}`);
    if (given.length > 1) throw new LoopError(`${given.join(" and ")} do not go together. Give one of them.`);
  }
  if (options.apply && !options.rules) throw new LoopError("--apply sets branch rules. Give it with --rules.");
}

function printScan({ ref, commit, baseline, checks, findings, known }: Scan): void {
  const branch = oneLine(ref.replace(/^refs\/\w+\//, ""), 100);
  const against = baseline.isNew
    ? "is now the baseline"
    : `against the baseline of ${baseline.at.slice(0, 10)} (${shortId(baseline.commit)})`;
  const rows = checks.map(({ name, status, detail = "" }) => {
    const count = known.filter(({ check }) => check === name).length;
    const word = status === "clean" && count > 0 ? "nothing new" : status.replace("-", " ");
    return [name, COLOURS[status](word), [count > 0 && `${count} known`, detail].filter(Boolean).join("; ")];
  });
  print(`${branch} at ${shortId(commit)} ${against}.`, "", ...table(rows, "  "), "");

  if (baseline.isNew && known.length > 0) {
    const accepted = known.map((finding) => [finding.severity, describeFinding(finding)]);
    print("Accepted into the baseline; guard --fix repairs the mechanical ones:", ...table(accepted, "  "), "");
  }
  const [first] = findings;
  if (first) {
    const news = findings.map((finding) => [paint.bold(finding.id), finding.severity, describeFinding(finding)]);
    const advice = `Acknowledge one with: maintainer-loop approve ${first.id}`;
    print(...table(news, "  "), "", `${plural(findings.length, "new finding")}. ${advice}`);
  }
  const broken = checks.filter(({ status }) => status === "broken").length;
  if (broken > 0) print(`${plural(broken, "check")} broke, so this scan is not complete.`);
  else if (!first) print("Nothing is new.");
}
