import { expect, test } from "vitest";
import { checkContribution } from "../../../src/verify/policy.ts";
import { added, edited, renamed, rules } from "./changes.ts";
import { SAMPLES } from "./samples.ts";

const manifest = (scripts) => JSON.stringify({ scripts });
const workflow = (step) => added(".github/workflows/ci.yml", `jobs:\n  a:\n    steps:\n      - ${step}\n`);
const code = (lines) => added("src/a.js", "run();\n\n".repeat(lines));
const kinds = (changes) =>
  checkContribution([changes].flat(), { rules, knownActions: ["actions/checkout@v4"] }).map(({ kind }) => kind);

test.for<any>([
  ["install-script", "a new hook", edited("a/package.json", "{}", manifest({ postinstall: "a" }))],
  ["install-script", "a changed hook", edited("package.json", manifest({ prepare: "a" }), manifest({ prepare: "b" }))],
  ["install-script", "an escaped hook", added("package.json", '{"scripts":{"\\u0069nstall":"a"}}')],
  ["install-script", "a hook beside a script that is no text", added("package.json", manifest({ install: "a", b: 1 }))],
  ["install-script", "a hook that arrives by a rename", renamed("a.json", "package.json", manifest({ install: "a" }))],
  ["install-script", "a build backend", added("pyproject.toml", '[build-system]\nbuild-backend = "a"\n')],
  ["install-script", "a build script", added("build.rs")],
  ["install-script", "a Composer hook", added("composer.json", '{"scripts":{"post-install-cmd":"a"}}')],
  ["new-action", "an unknown action", workflow("uses: other/checkout@v4")],
  ["new-action", "one in flow style", workflow('{ "u\\x73es": other/a@v1 }')],
  ["new-action", "one behind an alias", workflow("name: &a other/a@v1\n        uses: *a")],
  ["new-action", "one in a composite action", added("a/action.yml", "runs:\n  steps:\n    - uses: docker://a\n")],
  ["silenced-scanner", "an ignore comment", workflow("run: a # zizmor: ignore[template-injection]")],
  ["untested", "code with a test that only loses lines", [code(21), edited("a.test.js", "a\nb\n", "a\n")]],
  ["untested", "code without a test", code(21)],
])("finds %s: %s", ([kind, , changes]) => {
  expect(kinds(changes)).toEqual([kind]);
});

test.for<any>([
  ["another script", edited("package.json", manifest({ prepare: "a" }), manifest({ prepare: "a", lint: "b" }))],
  ["a version in pyproject.toml", edited("pyproject.toml", "[build-system]\nv = 1\n", "[build-system]\nv = 2\n")],
  ["a known action at another version", workflow("uses: Actions/Checkout@v5")],
  ["a local action", workflow("uses: ./.github/actions/a")],
  ["the word in a command", workflow('run: "echo uses: other/a@v1"')],
  ["a small change", code(20)],
  ["code with a test", [code(21), added(...SAMPLES.node)]],
  ["code with a test inside it", [code(21), added(...SAMPLES.rust)]],
  ["documentation", added("docs/a.md", "line\n".repeat(50))],
])("passes %s", ([, changes]) => {
  expect(kinds(changes)).toEqual([]);
});
