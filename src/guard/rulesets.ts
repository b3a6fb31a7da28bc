import * as z from "zod";
import { absentOn, isRefusal } from "../trackers/github/answer.ts";
import type { GitHub } from "../trackers/github/connect.ts";

export const RULESETS = "/repos/{owner}/{repo}/rulesets";

const table = z.record(z.string(), z.unknown());
const ruleset = z.object({
  id: z.int(),
  name: z.string(),
  target: z.string().default("branch"),
  source_type: z.string().default("Repository"),
  enforcement: z.string(),
  conditions: table.nullish(),
  rules: z.array(z.object({ type: z.string(), parameters: table.optional() })).default([]),
  /** Shown only to those who may edit the ruleset: absent is not empty. */
  bypass_actors: z.array(table).optional(),
});
const branch = z.object({
  protection: z.object({ enabled: z.boolean().default(false), required_status_checks: table.optional() }).optional(),
});

export type Ruleset = z.output<typeof ruleset>;

export interface BranchRules {
  /** Inherited ones too. Undefined where GitHub offers none, as for a private repository on the free plan. */
  rulesets: Ruleset[] | undefined;
  /** The older kind of branch protection, as far as anyone may read it. */
  classic: z.output<typeof branch>["protection"];
}

export async function readBranchRules(github: GitHub): Promise<BranchRules> {
  const view = { schema: branch, cacheAs: "protection" };
  const found = await github
    .request("GET /repos/{owner}/{repo}/branches/{branch}", { branch: github.repo.defaultBranch }, view)
    .catch(absentOn(403, 404));
  const classic = found && (found.protection ?? { enabled: false });
  try {
    const summaries = await github.paginate(
      `GET ${RULESETS}`,
      {},
      { schema: ruleset.pick({ id: true }), cacheAs: "ids" },
    );
    return { classic, rulesets: await Promise.all(summaries.map(({ id }) => readRuleset(github, id))) };
  } catch (error) {
    if (!isRefusal(error, 403, 404)) throw error;
    return { classic, rulesets: undefined };
  }
}

export function readRuleset(github: GitHub, id: number): Promise<Ruleset> {
  return github.request(`GET ${RULESETS}/{id}`, { id }, { schema: ruleset, cacheAs: "ruleset" });
}

/** A ruleset's parts under the names by which a change to them is reported. */
export function aspectsOf(set: Omit<Ruleset, "id" | "source_type">): Record<string, unknown> {
  const { name, target, enforcement, conditions, rules, bypass_actors } = set;
  return {
    ...{ name, target, enforcement, conditions: conditions ?? {} },
    ...Object.fromEntries(rules.map(({ type, parameters }) => [`rule ${type}`, parameters ?? {}])),
    ...(bypass_actors && { "bypass list": bypass_actors }),
  };
}
