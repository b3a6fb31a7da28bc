import { execFileSync, spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { inferScripts } from "../../src/scaffold/infer.ts";
import { renderScripts } from "../../src/scaffold/render-scripts.ts";
import { surveyRepository } from "../../src/scaffold/survey.ts";
import { gitRepo, writeFiles } from "../support/scratch.ts";

const infer = async (root) => inferScripts(await surveyRepository(root));
const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more }, null, "\t");
const node = (scripts, files = {}, more = {}) =>
  infer(gitRepo({ "package.json": manifest(scripts, more), "test/a.js": "", ...files }));
const JEST = { "package.json": manifest({ test: "jest" }) };
const PYTEST = { "tests/test_a.py": "" };

test.each([
  ["npm", { ...JEST, "package-lock.json": "" }, "npm ci", "npm run test"],
  ["pnpm", { ...JEST, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm run test"],
  ["Yarn classic", { ...JEST, "yarn.lock": "" }, "yarn install --frozen-lockfile", "yarn run test"],
  ["Yarn", { ...JEST, "yarn.lock": "__metadata:\r\n" }, "yarn install --immutable", "yarn run test"],
  ["Bun", { ...JEST, "bun.lockb": "" }, "bun install --frozen-lockfile", "bun run test"],
  [
    "Python (uv)",
    { ...PYTEST, "uv.lock": "", "pyproject.toml": "[project.optional-dependencies]\r\ndocs = []\r\ntest = []" },
    "--all-packages --extra test\n",
    "-m pytest",
  ],
  ["Python (Poetry)", { ...PYTEST, "pyproject.toml": "\uFEFF[tool.poetry]" }, "poetry install", "-m pytest"],
  ["Python (pip)", { ...PYTEST, "requirements-dev.txt": "" }, "-r requirements-dev.txt", "-m pytest"],
  ["Go", { "go.mod": "", "a b/go.mod": "", "a b/a.go": "" }, "GOCACHE", "(cd './a b'; go test -count=1 ./...)"],
  ["Rust", { "Cargo.toml": "" }, "cargo clean -p", "cargo test --offline --workspace"],
  ["Maven", { "pom.xml": "", mvnw: "" }, "./mvnw -B -q clean", './mvnw "${offline[@]}" verify'],
  ["Gradle", { "build.gradle.kts": "" }, "gradle --no-daemon clean", "gradle --offline --no-daemon check"],
  ["Ruby", { Gemfile: "", "spec/a_spec.rb": "" }, "bundle install", "bundle exec rspec"],
  ["PHP", { "composer.json": '"phpunit/phpunit"' }, "composer install", "vendor/bin/phpunit tests"],
])("%s", async (name, files, setup, gate) => {
  const inference = await infer(gitRepo(files));
  const scripts = renderScripts(inference);
  expect(inference.stacks).toEqual([name]);
  expect(scripts["loop/setup.sh"]).toContain(setup);
  expect(scripts["loop/gate.sh"]).toContain(gate);
  expect(Object.keys(scripts)).toHaveLength(3);
  for (const input of Object.values(scripts)) execFileSync("bash", ["-n"], { input });
});

test("a Makefile serves only when nothing else has tests", async () => {
  const Makefile = "test: all\n\ttrue\n";
  expect(await node({}, { Makefile }, { dependencies: {} })).toMatchObject({
    gate: ["make test"],
    setup: [expect.stringContaining("npm install")],
    targeted: undefined,
  });
  expect((await node({ test: "jest" }, { Makefile })).gate).toEqual(["npm run test"]);
});

test("two stacks share the gate, which then serves as test.sh", async () => {
  const { gate, targeted } = await node({ test: "jest" }, { "Cargo.toml": "" });
  expect([gate, targeted]).toEqual([["npm run test", "cargo test --offline --workspace"], undefined]);
});

test.each([
  ["an empty repository", {}],
  ["npm's placeholder", { "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }) }],
  ["a Python extension that set-up would compile", { ...JEST, ...PYTEST, "setup.py": "setup(ext_modules=[])" }],
])("the gate fails until it is filled in: %s", async (_, files) => {
  const root = gitRepo(files);
  writeFiles(root, renderScripts(await infer(root)));
  const { status, stderr } = spawnSync("loop/gate.sh", { cwd: root, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("not filled in")]);
});

test("an untracked lockfile, which set-up will not see, is not relied on", async () => {
  const root = gitRepo({ "package.json": manifest({ test: "jest" }, { devDependencies: {} }) });
  writeFiles(root, { "package-lock.json": "{}" });
  expect((await infer(root)).setup).toEqual([expect.stringContaining("npm install --no-package-lock")]);
});

test("package.json is read as npm reads it", async () => {
  const text = '\uFEFF{\r\n\t"//": "a", "//": "b", "scripts": { "test": "jest" } }';
  expect((await infer(gitRepo({ "package.json": text }))).gate).toEqual(["npm run test"]);
  await expect(infer(gitRepo({ "package.json": '{ "a": 1, }' }))).rejects.toThrow(/^package\.json cannot be read/);
});

describe("the gate of a Node project", () => {
  test.each([
    [{ test: "jest", lint: "eslint .", build: "tsc" }, ["npm run build", "npm run lint", "npm run test"]],
    [{ test: "npm run lint && jest", lint: "eslint ." }, ["npm run test"]],
    [
      {
        pretest: "npm run --silent lint",
        lint: "eslint .",
        test: "npm run only",
        only: "tape t",
        posttest: "npx npm@'>= 10.2' audit --production",
      },
      ["npm run --silent lint", "npm run only"],
    ],
    [{ test: "run-s test:*", "test:unit": "ava", "test:deps": "aud" }, ["npm run test:unit"]],
    [
      { test: "jest --watchAll -u", lint: "eslint --fix . && prettier -w ." },
      ["eslint .", "prettier --check .", "jest"],
    ],
    [{ test: "vitest watch", lint: "biome check --write" }, ["biome check", "vitest run"]],
    [{ test: "jest -w 2", prepare: "husky && tsc" }, ["tsc", "npm run test"]],
    [{ test: "mocha && nyc report | coveralls", lint: "npx not-installed" }, ["mocha"]],
    [{ test: "cd app && mocha --watch" }, ["sh -c 'cd app && mocha'"]],
    [{ test: "npm test && jest" }, ["npm run test"]],
  ])("%j", async (scripts, gate) => {
    expect((await node(scripts)).gate).toEqual(gate);
  });

  test("says what it left out", async () => {
    expect((await node({ test: "jest", posttest: "npm audit" })).notes).toEqual([expect.stringContaining("npm audit")]);
  });

  test("finds the runner when there is no test script", async () => {
    expect((await node({}, {}, { devDependencies: { vitest: "3" } })).gate).toEqual(["vitest run"]);
    expect((await node({}, { "test/a.js": 'import "node:test"' })).gate).toEqual(["node --test"]);
  });

  test("builds workspace members in dependency order, and tames each", async () => {
    const members = {
      "p/a/package.json": manifest({ build: "tsc", test: "jest --watch" }, { dependencies: { b: "*" } }),
      "p/b/package.json": manifest({ build: "tsc" }, { name: "b" }),
      "p/old/package.json": manifest({ build: "tsc" }),
    };
    const { gate } = await node({ test: "npm test --workspaces" }, members, { workspaces: ["./p/*/", "!p/old"] });
    expect(gate).toEqual(["(cd ./p/b; npm run build)", "(cd ./p/a; npm run build)", "(cd ./p/a; jest)"]);
  });
});

describe("the targeted tests of a Node project", () => {
  test.each([
    ["cross-env TZ=UTC c8 --100 node --import tsx --test 'test/**/*.ts'", 'TZ=UTC node --import tsx --test "$@"'],
    ["pnpm exec ava -v", 'ava -v "$@"'],
    ["mocha -r ./test/a.js --reporter dot --exit test", 'mocha -r ./test/a.js --exit --reporter=spec "$@"'],
    ["eslint . && node gen.js && tape test/*.js | faucet", 'node gen.js\ntape "$@"'],
  ])("%s", async (script, run) => {
    expect((await node({ test: script })).targeted?.run.split(" 2>&1")[0]).toBe(run);
  });

  test.each([
    ["an unknown runner", "node test/a.js"],
    ["two runners", "jest && mocha"],
    ["compiled tests", "tsc && node --test dist/test"],
    ["a word that may be a flag's value", "mocha --unheard-of test"],
  ])("are not guessed for %s", async (_, script) => {
    expect(await node({ test: script })).toMatchObject({ gate: ["npm run test"], targeted: undefined });
  });

  test("read the one format that tap 0.x has", async () => {
    const { targeted } = await node({ test: "tap test/*.js" }, {}, { devDependencies: { tap: "~0.4.0" } });
    const passed = new RegExp(targeted?.run.match(/saw '(.*)'/)?.[1] ?? "");
    const lines = ["ok ./test/a.js ....... 2/2", "ok ./test/a.js ....... 11/11", "ok ./test/empty.js ....... 1/1"];
    expect(lines.map((line) => passed.test(line))).toEqual([true, true, false]);
  });

  test("build first only where tests may import the output", async () => {
    const scripts = { build: "tsc", test: "jest" };
    expect((await node(scripts)).targeted?.before).toEqual([]);
    expect((await node(scripts, {}, { main: "out/a.js" })).targeted?.before).toEqual(["npm run build"]);
    expect((await node(scripts, { "test/a.js": 'require("../dist")' })).targeted?.before).toEqual(["npm run build"]);
  });
});
