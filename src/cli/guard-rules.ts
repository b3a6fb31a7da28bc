import { EXIT, type ExitCode } from "../config/errors.ts";
import { plural } from "../config/plural.ts";
import { oneLine } from "../firewall/text.ts";
import { applyRules, planRules, type RulesPlan, requireAdmin } from "../guard/baseline-rules.ts";
import type { Ruleset } from "../guard/rulesets.ts";
import type { Site } from "../guard/site.ts";
import { confirmed } from "./confirm.ts";
import { print, printJson, table } from "./print.ts";

type Options = { apply?: boolean; yes?: boolean; json?: boolean };

export async function showRules(site: Site, { apply, yes, json }: Options): Promise<ExitCode> {
  const plan = await planRules(site);
  const { github, ...shown } = plan;
  const count = plan.steps.filter(({ action }) => action !== "keep").length;
  if (!json) printPlan(plan);
  const isApplied = Boolean(apply) && count > 0;
  if (isApplied) {
    requireAdmin(plan);
    if (
      !yes &&
      !(await confirmed("Changing branch rules", `Set ${plural(count, "ruleset")} on ${github.name}?`, json))
    ) {
      print("Nothing was changed.");
      return EXIT.workLeft;
    }
    await applyRules(site, plan);
  }
  if (json) printJson({ repository: github.name, ...shown, applied: isApplied });
  else if (isApplied) print(`Set ${plural(count, "ruleset")}; GitHub shows the same when asked.`);
  else print(count > 0 ? "To set them: maintainer-loop guard --rules --apply" : "The baseline rulesets are in place.");
  return EXIT.finished;
}

function printPlan({ github, rulesets, classic, steps, requiredChecks }: RulesPlan): void {
  const now = rulesets?.map((set) => [oneLine(set.name, 60), oneLine(set.enforcement, 20), summaryOf(set)]);
  if (classic?.enabled) print(`${oneLine(github.repo.defaultBranch, 100)} has classic branch protection.`);
  if (now?.length) print(`Rulesets of ${github.name}:`, ...table(now, "  "));
  else print(`${github.name} ${now ? "has no rulesets" : "shows no rulesets: its plan may lack them"}.`);
  print(
    "",
    "The baseline:",
    ...table(
      steps.map(({ wanted, action }) => [wanted.name, action, summaryOf(wanted)]),
      "  ",
    ),
    requiredChecks.length > 0
      ? `Required checks: ${oneLine(requiredChecks.join(", "), 2000)}`
      : "No job runs on every pull request, so no check is required.",
    "",
  );
}

function summaryOf({ target, rules, bypass_actors }: Pick<Ruleset, "target" | "rules" | "bypass_actors">): string {
  const actors = bypass_actors?.map(({ actor_type, actor_id }) =>
    actor_type === "RepositoryRole" && actor_id === 5 ? "admins" : `${actor_type} ${actor_id}`,
  );
  const bypass = actors ? actors.join(", ") || "nobody" : "not shown";
  return oneLine(`${target}: ${rules.map(({ type }) => type).join(", ")}; bypass: ${bypass}`, 400);
}
