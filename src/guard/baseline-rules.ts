import * as z from "zod";
import { LoopError } from "../config/errors.ts";
import type { GitHub } from "../trackers/github/connect.ts";
import { branchRules, type RulesSeen } from "./checks/rules.ts";
import { requiredChecks } from "./required-checks.ts";
import { aspectsOf, type BranchRules, RULESETS, type Ruleset, readBranchRules, readRuleset } from "./rulesets.ts";
import { defaultTip, NO_GITHUB, type Site } from "./site.ts";
import { changeGuardState } from "./state.ts";
import { treeAt } from "./tree.ts";

type Wanted = Omit<Ruleset, "id" | "source_type">;

export interface RulesStep {
  wanted: Wanted;
  action: "keep" | "create" | "update";
  /** The ruleset of that name, if there is one. */
  id?: number;
}

export interface RulesPlan extends BranchRules {
  github: GitHub;
  steps: RulesStep[];
  requiredChecks: string[];
}

const ADMINS = { actor_id: 5, actor_type: "RepositoryRole", bypass_mode: "always" };
const REVIEW = {
  required_approving_review_count: 1,
  dismiss_stale_reviews_on_push: true,
  required_review_thread_resolution: true,
  require_code_owner_review: false,
  require_last_push_approval: false,
};

/** The rules as they are, and what setting the baseline rulesets would do. */
export async function planRules(site: Site): Promise<RulesPlan> {
  const github = await site.github();
  if (!github) throw new LoopError(`Branch rules are GitHub's, and ${NO_GITHUB} in loop/config.yaml.`);
  const current = await readBranchRules(github);
  const checks = await requiredChecks(github, treeAt(site, (await defaultTip(site)).commit));
  const steps = baselineRulesets(checks).map((wanted): RulesStep => {
    const found = current.rulesets?.find(
      ({ name, source_type }) => name === wanted.name && source_type === "Repository",
    );
    if (!found) return { wanted, action: "create" };
    return { wanted: keepingOthers(wanted, found), action: satisfies(found, wanted) ? "keep" : "update", id: found.id };
  });
  return { ...current, github, steps, requiredChecks: checks };
}

export function requireAdmin({ github, rulesets }: RulesPlan): void {
  if (!rulesets)
    throw new LoopError(`${github.name} offers no rulesets. A private repository needs a paid plan for them.`);
  if (github.repo.permissions?.admin) return;
  throw new LoopError(`Setting rulesets needs the admin role on ${github.name}. Use the token of someone who has it.`);
}

/** Sets each ruleset that is missing or differs, and reads it back. */
export async function applyRules({ repo }: Site, { github, steps }: RulesPlan): Promise<void> {
  for (const { wanted, id } of steps.filter(({ action }) => action !== "keep")) {
    const [route, params] = id ? [`PUT ${RULESETS}/{id}`, { id, ...wanted }] : [`POST ${RULESETS}`, wanted];
    const saved = await github.request(route, params, { schema: z.object({ id: z.int() }) });
    const stored = await readRuleset(github, saved.id);
    if (!satisfies(stored, wanted)) {
      throw new LoopError(
        `GitHub accepted "${wanted.name}" but shows it differently. Look at it in the repository's settings.`,
      );
    }
    // The person who asked for this change needs no alert about it.
    changeGuardState(repo.root, (state) => {
      const seen = state?.checks[branchRules.name]?.memo as RulesSeen | undefined;
      if (seen) seen[stored.id] = aspectsOf(stored);
      return state;
    });
  }
}

/** There are three because a bypass covers a whole ruleset. */
function baselineRulesets(checks: string[]): Wanted[] {
  const set = (name: string, target: string, include: string, rules: Wanted["rules"]): Wanted => {
    const conditions = { ref_name: { include: [include], exclude: [] } };
    return { name, target, enforcement: "active", conditions, rules, bypass_actors: [] };
  };
  const plain = (...types: string[]): Wanted["rules"] => types.map((type) => ({ type }));
  const required_status_checks = checks.map((context) => ({ context }));
  const parameters = { strict_required_status_checks_policy: true, required_status_checks };
  const merging = [
    { type: "pull_request", parameters: REVIEW },
    ...(checks.length > 0 ? [{ type: "required_status_checks", parameters }] : []),
  ];
  return [
    set(
      "baseline-history-protect",
      "branch",
      "~DEFAULT_BRANCH",
      plain("deletion", "non_fast_forward", "required_linear_history"),
    ),
    { ...set("baseline-pr-and-checks", "branch", "~DEFAULT_BRANCH", merging), bypass_actors: [ADMINS] },
    set("baseline-tag-protect", "tag", "refs/tags/v*.*.*", plain("deletion", "update")),
  ];
}

/** An update replaces every rule, so the kinds that a person added go along. */
function keepingOthers(wanted: Wanted, found: Ruleset): Wanted {
  const others = found.rules.filter(({ type }) => !wanted.rules.some((rule) => rule.type === type));
  return { ...wanted, rules: [...wanted.rules, ...others] };
}

function satisfies(found: Ruleset, wanted: Wanted): boolean {
  return covers(aspectsOf({ bypass_actors: wanted.bypass_actors, ...found }), aspectsOf(wanted));
}

/** GitHub adds keys with their defaults, and may reorder a list. */
function covers(found: unknown, wanted: unknown): boolean {
  if (typeof wanted !== "object" || wanted === null || typeof found !== "object" || found === null)
    return found === wanted;
  if (!Array.isArray(wanted))
    return Object.entries(wanted).every(([key, value]) => covers(Reflect.get(found, key), value));
  return (
    Array.isArray(found) &&
    found.length === wanted.length &&
    wanted.every((item) => found.some((other) => covers(other, item)))
  );
}
