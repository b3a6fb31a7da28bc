import { expect, test } from "vitest";
import { applyRules, planRules, requireAdmin } from "../../src/guard/baseline-rules.ts";
import { CI, githubWithActions, guarded } from "./guarded.ts";

const actions = ({ steps }) => steps.map(({ action }) => action);

test("only checks that every pull request reports are required", async () => {
  const github = await githubWithActions();
  const check_runs = ["unit (20)", "unit (22)", "release"].map((name) => ({ name }));
  github.route("GET R/commits/main/check-runs", { body: { check_runs } });
  const files = {
    [CI]: "on: { pull_request: { branches: [ma*] } }\njobs:\n  a: { name: Lint }\n  b: {}\n  unit: { strategy: { matrix: { node: [20, 22] } } }",
    ".github/workflows/docs.yml": "on: { pull_request: { paths: [docs/**] } }\njobs: { docs: {} }",
    ".github/workflows/release.yml": "on: push\njobs: { release: {} }",
  };
  const { site } = await guarded(files, github);
  expect((await planRules(site)).requiredChecks).toEqual(["Lint", "b", "unit (20)", "unit (22)"]);
});

test("applying is repeatable, raises no alert, and keeps a rule that a person added", async () => {
  const github = await githubWithActions();
  const { site, scan } = await guarded({}, github);
  await applyRules(site, await planRules(site));
  expect((await scan()).findings).toEqual([]);
  github.rulesets[1].rules[0].parameters.allowed_merge_methods = ["squash"];
  expect(actions(await planRules(site))).toEqual(["keep", "keep", "keep"]);

  github.rulesets[0].rules = [{ type: "required_signatures" }];
  const plan = await planRules(site);
  expect(actions(plan)).toEqual(["update", "keep", "keep"]);
  await applyRules(site, plan);
  expect(github.rulesets.map(({ rules }) => rules.map(({ type }) => type).join(" "))).toEqual([
    "deletion non_fast_forward required_linear_history required_signatures",
    "pull_request",
    "deletion update",
  ]);
});

test("a ruleset that reads back differently is an error, and so is a missing admin role", async () => {
  const github = await githubWithActions();
  const { site } = await guarded({}, github);
  github.route("GET R/rulesets/1", () => ({ body: { ...github.rulesets[0], enforcement: "disabled" } }));
  const plan = await planRules(site);
  await expect(applyRules(site, plan)).rejects.toThrow("shows it differently");
  plan.github.repo.permissions.admin = false;
  expect(() => requireAdmin(plan)).toThrow("needs the admin role");
});
