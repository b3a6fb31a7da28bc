import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, test } from "vitest";
import { commitFiles, gitRepo, writeFiles } from "../support/scratch.ts";
import { checkScripts } from "./support/check-scripts.ts";
import { PYTHON_PROJECT } from "./support/python-backend.ts";
import { need, npmTools, PNPM, sharedDir, wheelhouse } from "./support/tools.ts";

const tools = sharedDir();
const json = JSON.stringify;

describe("test.sh runs just the files given, and never passes idle", () => {
  beforeAll(() => {
    const runners = "jest@30.5.2 mocha@12.0.3 tape@5.12.0 tap@21.8.0 ava@6.4.1 vitest@3.2.7 nyc@18.0.0".split(" ");
    writeFiles(tools, { "package.json": "{}" });
    execFileSync("npm", ["install", "--prefer-offline", "--silent", "--no-audit", ...runners], { cwd: tools });
  });

  const strictly = 'require("assert").ok(OK)';
  test.for([
    ["node --test test/", `require("node:test").test("t", { skip: SKIP }, () => ${strictly});`],
    ["vitest run --globals", `(SKIP ? test.skip : test)("t", () => expect(OK).toBe(true));`],
    ["jest --coverage --watchAll", `(SKIP ? test.skip : test)("t", () => expect(OK).toBe(true));`],
    ["mocha -R dot --recursive test", `(SKIP ? it.skip : it)("t", () => ${strictly});`],
    ["nyc tape 'test/**/*.js'", `require("tape")("t", { skip: SKIP }, (t) => { t.ok(OK); t.end(); });`],
    ["tap --allow-empty-coverage test/*.js", `require("tap").test("t", { skip: SKIP }, async (t) => t.ok(OK));`],
    ["ava", `const test = require("ava"); (SKIP ? test.skip : test)("t", (t) => t.true(OK));`],
  ])("%s", async ([script, source]) => {
    const file = (ok, skip) => source.replace("OK", ok).replace("SKIP", skip);
    const root = gitRepo({
      "package.json": json({ scripts: { test: script, posttest: "npm audit" } }),
      "test/a b.test.js": file(true, false),
    });
    symlinkSync(join(tools, "node_modules"), join(root, "node_modules"));
    await checkScripts(root, {
      good: "test/a b.test.js",
      bad: { "test/bad.test.js": file(false, false) },
      idle: { "test/idle.test.js": file(true, true) },
    });
  });
});

describe("a workspace whose tests import another package's build output", () => {
  const nodeTest = (ok, skip = false) =>
    `require("node:test").test("t", { skip: ${skip} }, () => require("assert").equal(require("core") === 1, ${ok}));`;
  const bunTest = (ok, skip = false) => `test.skipIf(${skip})("t", () => expect(require("core") === 1).toBe(${ok}));`;

  test.for([
    { tool: PNPM, range: "workspace:*", files: { "pnpm-workspace.yaml": "packages:\n  - packages/*\n" } },
    { tool: "yarn@1.22.22", range: "1.0.0", files: { "yarn.lock": "" } },
    { tool: "@yarnpkg/cli-dist@4.19.0", range: "workspace:*", files: { ".yarnrc.yml": "enableTelemetry: false\n" } },
    { tool: "bun@1.5.0", range: "workspace:*", packageManager: "bun@1.5.0", runner: "bun test", source: bunTest },
  ])("$tool", async ({ tool, range, files, packageManager, runner = "node --test", source = nodeTest }) => {
    const bin = npmTools(join(tools, tool.replace(/\W/g, "-")), tool);
    const root = gitRepo({
      ...files,
      "package.json": json({ private: true, workspaces: ["packages/*"], packageManager }),
      "packages/app/package.json": json({
        name: "app",
        version: "1.0.0",
        dependencies: { core: range },
        scripts: { test: runner },
      }),
      "packages/app/test/good.test.js": source(true),
      "packages/core/package.json": json({
        name: "core",
        version: "1.0.0",
        main: "out.js",
        scripts: { build: "cp in.js out.js" },
      }),
      "packages/core/in.js": "module.exports = 1;",
    });
    const tests = {
      good: "packages/app/test/good.test.js",
      bad: { "packages/app/test/bad.test.js": source(false) },
      idle: { "packages/app/test/idle.test.js": source(true, true) },
    };
    await checkScripts(root, tests, { PATH: `${bin}:${process.env.PATH}`, YARN_ENABLE_IMMUTABLE_INSTALLS: "false" });
  });
});

test("uv, with pytest in a dependency group", async ({ skip }) => {
  need(skip, "uv", "python3");
  const env = { ...wheelhouse(join(tools, "wheels")), UV_CACHE_DIR: join(tools, "uv-cache") };
  const root = gitRepo({
    ...PYTHON_PROJECT,
    "pyproject.toml": `${PYTHON_PROJECT["pyproject.toml"].replace(">=3.9", ">=3.11")}
[dependency-groups]
test = ["pytest"]

[tool.uv]
environments = ["sys_platform != 'win32'"]
`,
    "src/calc/__init__.py": "ONE = 1\n",
    "tests/test_good.py": "import calc\ndef test_one(): assert calc.ONE == 1\n",
  });
  execFileSync("uv", ["lock", "--quiet"], { cwd: root, env: { ...process.env, ...env } });
  commitFiles(root, {});
  const tests = {
    good: "tests/test_good.py",
    bad: { "tests/test_bad.py": "def test_bad(): assert False\n" },
    idle: { "tests/test_idle.py": "import pytest\n@pytest.mark.skip\ndef test_idle(): pass\n" },
  };
  await checkScripts(root, tests, env);
});
