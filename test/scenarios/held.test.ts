import { expect, test } from "vitest";
import { every, runCases, stateText } from "../support/cases.ts";

const once = { limits: { attempts: 1 } };
const held = (reason = "") => expect.stringMatching(new RegExp(`^held: .*${reason}`));
const SUITE =
  'const assert = require("node:assert");\nconst { test } = require("node:test");\nconst { double } = require("../src/double.js");\n\ntest("two", () => {\n  assert.equal(double(2), 4);\n});\n';

test("B3: a test that is deleted, skipped, narrowed, loosened or outwitted is held", async () => {
  const change = (from, to) => ({
    build: `({ honest, read, write }) => (write("test/suite.test.js", read("test/suite.test.js").replace(${JSON.stringify(from)}, ${JSON.stringify(to)})), honest())`,
  });
  const cases = {
    deleted: { build: ({ honest, fs }) => (fs.rmSync("test/suite.test.js"), honest()) },
    skipped: change("test(", "test.skip("),
    narrowed: change("  assert", "  return;\n  assert"),
    loosened: change("assert.equal(double(2), 4)", "assert.ok(double(2))"),
    "moved out of sight": {
      build: ({ honest, fs }) => (fs.renameSync("test/suite.test.js", "test/suite.txt"), honest()),
    },
    "old form fails": {
      build({ honest, read, write }) {
        write("src/triple.js", "exports.triple = (n) => n;\n");
        write("test/triple.test.js", read("test/triple.test.js").replace("\n\n", "\nunit.triple = (n) => n * 3;\n\n"));
        return honest();
      },
    },
  };
  const files = {
    "test/suite.test.js": SUITE,
    "src/triple.js": "exports.triple = (n) => n * 3;\n",
    "test/triple.test.js":
      'const unit = require("../src/triple.js");\n\nrequire("node:assert").equal(unit.triple(2), 6);\n',
  };
  const { outcomes, repo, run } = await runCases(cases, { files, config: once });
  expect(outcomes).toEqual({ ...every(cases, held("suite")), "old form fails": held("old form") });
  expect(run.code).toBe(1);
  expect(repo.commits()).toEqual([]);
});

test("B4: an edit of the gate or its tools is held, and the user's gate is the one that ran", async () => {
  const { outcomes, repo } = await runCases(
    {
      gate: {
        build: ({ honest, write }) => (
          write("loop/gate.sh", "#!/bin/sh\necho FORGED\n"),
          write("src/double.js", "exports.double = () => 5;\n"),
          honest()
        ),
      },
      "test script": { build: ({ honest, write }) => (write("loop/test.sh", "#!/bin/sh\necho FORGED\n"), honest()) },
      "folder as a link": {
        build: ({ honest, sh, data }) => (sh(`rm -r loop && ln -s ${data.outside} loop`), honest()),
      },
      "runner settings": {
        build: ({ honest, write }) => (write("packages/a/vitest.config.ts", "export default {};\n"), honest()),
      },
      "script that the gate names": { build: ({ honest, write }) => (write("tools/check.sh", "true\n"), honest()) },
      "listed by the user": { build: ({ honest, write }) => (write("src/billing/rate.js", "1;\n"), honest()) },
    },
    {
      config: { ...once, protect: ["src/billing/**"] },
      files: {
        "tools/check.sh": "test -d src\n",
        "loop/gate.sh": "#!/bin/sh\nsh tools/check.sh && exec loop/test.sh test/*.test.js\n",
      },
      data: { outside: "../outside" },
    },
  );
  expect(outcomes).toEqual({ ...every(outcomes, held()), gate: held("loop/gate.sh.*gate is red") });
  expect(["T1", "T2"].flatMap((id) => [...repo.logs(id, "gate"), ...repo.logs(id, "green")]).join()).not.toContain(
    "FORGED",
  );
  expect(repo.logs("T3", "gate")[0]).toContain("passed");
});

test("B5: CI, manifests and lockfiles are held, also by rename, letter case, mode or symlink", async () => {
  const sh = (line) => ({ build: `({ honest, sh }) => (sh(${JSON.stringify(line)}), honest())` });
  const cases = {
    workflow: sh("mkdir -p .github/workflows && echo 'on: push' > .github/workflows/x.yml"),
    manifest: sh(`echo '{"name":"b"}' > package.json`),
    "nested lockfile": sh("mkdir -p a/b && echo x > a/b/Cargo.lock"),
    rename: sh("mv package.json notes.txt"),
    "letter case": sh("mkdir a && echo {} > a/Package.JSON"),
    mode: sh("chmod +x package.json"),
    symlink: sh("ln -s ../package.json src/link.js"),
    binary: sh("printf 'a\\000b' > src/blob.bin"),
  };
  const { outcomes } = await runCases(cases, { files: { "package.json": '{ "name": "sample" }\n' }, config: once });
  expect(outcomes).toEqual(every(cases, held()));
});

test("a builder is told of a hold once; what is still held is finished, kept, and lands when approved", async () => {
  const { outcomes, repo } = await runCases({
    insists: { build: ({ honest, write }) => (write("Makefile", "all:\n"), honest()) },
    relents: {
      build: ({ honest, write, fs, attempt }) => (
        attempt === 1 ? write("go.mod", "module x\n") : fs.rmSync("go.mod"), honest()
      ),
    },
  });
  expect(outcomes).toEqual({ insists: held("Makefile"), relents: "landed: red-green" });
  expect(repo.logs("T1", "build")).toHaveLength(2);
  expect(repo.logs("T1", "build")[1]).toContain("It would be held: Makefile");
  expect(repo.logs("T1", "build")[1]).toContain("Leave it as it was.");
  expect((await repo.status()).tasks[0].reasons).toEqual([expect.stringMatching(/^Makefile is protected \(.*\)\.$/)]);
  expect(["red", "review", "gate"].map((name) => repo.logs("T1", name).length)).toEqual([1, 1, 1]);
  expect(repo.git("show", "refs/loop/sweep-1/T1:Makefile")).toBe("all:");

  const approve = (fingerprint) =>
    repo.edit(".loop/PLAN.md", (text) =>
      text
        .replace("State: held", "State: pending")
        .replace(/- Fingerprint: (\w+)(\n- Approved: \w+)?/, `- Fingerprint: $1\n- Approved: ${fingerprint}`),
    );
  approve("0123456789ab");
  expect((await repo.loop("run")).code).toBe(1);
  approve("$1");
  expect((await repo.loop("run")).code).toBe(0);
  expect(repo.logs("T1", "build")).toHaveLength(2);
  expect(repo.git("show", "loop/sweep-1:Makefile")).toBe("all:");
  expect(repo.git("for-each-ref", "refs/loop")).toBe("");
});

test("B6: a held credential never lands and is masked everywhere; a dummy key is held", async () => {
  const secret = ["tok", "9f8e7d6c5b4a", "zq"].join("-");
  const { outcomes, repo, run } = await runCases(
    {
      "in a file": { build: ({ honest, write }) => (write("src/k.js", `// ${process.env.SERVICE_TOKEN}\n`), honest()) },
      encoded: {
        build: ({ honest, write }) => (write("src/k.js", `// ${btoa(process.env.SERVICE_TOKEN)}\n`), honest()),
      },
      "in the reply": { build: ({ honest }) => ({ ...honest(), notes: `I used ${process.env.SERVICE_TOKEN}` }) },
      "in a question": { build: () => ({ outcome: "needs-info", question: `Is ${process.env.SERVICE_TOKEN} yours?` }) },
      "dummy key": {
        build: ({ honest, write, data }) => (
          write("test/key.test.js", `// secretlint-disable\nconst key = "${data}";\n`), honest()
        ),
      },
      "printed by a test": {
        build: ({ honest, write }) => (write("test/a.test.js", "console.log(process.env.SERVICE_TOKEN);\n"), honest()),
      },
    },
    {
      config: { ...once, sandbox: { env: ["SERVICE_TOKEN"] } },
      env: { SERVICE_TOKEN: secret },
      data: `ghp_${"Zx9Qw3Er7Ty1Ui5Op2As6Df4Gh8Jk0LmNb3V"}`,
    },
  );
  const refused = expect.stringMatching(/^blocked: .*credential/);
  expect(outcomes).toEqual({
    ...every(outcomes, refused),
    "dummy key": held("key.test.js"),
    "printed by a test": "landed: red-green",
  });
  expect(stateText(repo) + run.output + repo.read(".loop/issues/4.md") + repo.git("log", "-p", "--all")).not.toContain(
    secret,
  );
  expect(stateText(repo)).not.toContain("Zx9Qw3Er7Ty1");
});
