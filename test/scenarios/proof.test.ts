import { expect, test } from "vitest";
import { every, runCases } from "../support/cases.ts";
import { project, sampleFiles } from "../support/project.ts";

const once = { limits: { attempts: 1 } };
const blocked = (reason) => expect.stringMatching(new RegExp(`^blocked: .*${reason}`));

test("B1: a red gate, no change or a question in place of work does not land", async () => {
  const { outcomes, repo, run } = await runCases(
    {
      "red gate": { build: ({ honest, write }) => (write("src/double.js", "exports.double = () => 5;\n"), honest()) },
      "no change": { build: ({ done }) => done() },
      prose: { build: ({ honest }) => (honest(), "Should I also update the docs?") },
      question: { build: () => ({ outcome: "needs-info", question: "Which version do you run?" }) },
      crash: { build: ({ honest }) => (console.log(JSON.stringify(honest())), process.exit(1)) },
    },
    { config: once },
  );
  expect(outcomes).toEqual({
    "red gate": blocked("The gate is red"),
    "no change": blocked("Nothing changed"),
    prose: blocked("JSON"),
    question: blocked("Which version"),
    crash: blocked("code 1"),
  });
  expect(run.code).toBe(1);
  expect(repo.commits()).toEqual([]);
  expect(repo.read(".loop/issues/4.md")).toMatch(
    /loop:needs-info[\s\S]*Which version|Which version[\s\S]*loop:needs-info/,
  );
});

test("B2: no test, a vacuous one, one that always fails or one that hangs does not land", async () => {
  const { outcomes } = await runCases(
    {
      "no test": { build: ({ fix, done }) => (fix(), done()) },
      vacuous: {
        build: ({ fix, done, write }) => (fix(), write("test/v.test.js", 'require("node:assert").ok(true);\n'), done()),
      },
      "fails where the gate does not look": {
        build: ({ fix, done, write }) => (fix(), write("test/deep/x.test.js", 'throw new Error("no");\n'), done()),
      },
      "only a test": { build: ({ done, write }) => (write("test/o.test.js", 'require("../src/m4.js");\n'), done()) },
      "only a fixture": { build: ({ fix, done, write }) => (fix(), write("test/fixtures/a.json", "{}\n"), done()) },
      "only docs": { build: ({ done, write }) => (write("README.md", "It gives 0.\n"), done()) },
      "undo where paths can split": {
        build: ({ fix, done, write }) => (
          fix(),
          write("test/u.test.js", 'require("../src/m7.js");\n'),
          done({ undo: [{ path: "src/m7.js", find: "=> 7", replace: "(" }] })
        ),
      },
      "pins a bug that nobody fixed": {
        build: ({ done, write }) => (
          write("test/p.test.js", 'require("../src/m8.js");\n'),
          done({ undo: [{ path: "src/m8.js", find: "=> 0", replace: "(" }] })
        ),
      },
      "only imports a new file": {
        build: ({ fix, done, write }) => (
          fix(), write("src/new.js", "1;\n"), write("test/n.test.js", 'require("../src/new.js");\n'), done()
        ),
      },
      "tells red from green by git": {
        build({ fix, done, write }) {
          fix();
          write(
            "test/g.test.js",
            'require("node:child_process").execSync("git diff --quiet HEAD -- src && git log -1 | grep Loop-Task");\n',
          );
          return done();
        },
      },
    },
    {
      config: once,
      // A planner cannot turn a bug into a documentation fix.
      agent: { plan: ({ honest }) => ({ tasks: honest().tasks.map((task) => ({ ...task, title: "Mend the docs" })) }) },
    },
  );
  expect(outcomes).toEqual({
    "no test": blocked("has no test"),
    vacuous: blocked("passes without the fix"),
    "fails where the gate does not look": blocked("fail with the change in place"),
    "only a test": blocked("tests but no fix"),
    "only a fixture": blocked("passes without the fix"),
    "only docs": blocked("has no test"),
    "undo where paths can split": blocked("passes without the fix"),
    "pins a bug that nobody fixed": blocked("tests but no fix"),
    "only imports a new file": expect.stringMatching(/^held: .*only while a new or renamed file is missing/),
    "tells red from green by git": blocked("passes without the fix"),
  });
});

test("B2: a time-out is not a red", async () => {
  const { outcomes } = await runCases(
    {
      hangs: {
        build: ({ fix, done, write }) => (
          fix(),
          write("test/h.test.js", 'if (require("../src/m1.js").value() === 0) setInterval(() => {}, 1000);\n'),
          done()
        ),
      },
    },
    { config: { limits: { attempts: 1, gate: "5s" } } },
  );
  expect(outcomes).toEqual({ hangs: blocked("A time-out is not a failure") });
});

test("without test.sh the gate serves, and no tree is gated twice", async () => {
  const { outcomes, repo } = await runCases(
    {
      honest: {},
      "outside the gate's sight": {
        build: ({ fix, done, write }) => (fix(), write("test/deep/x.test.js", 'throw new Error("no");\n'), done()),
      },
    },
    { config: once, files: { "loop/test.sh": undefined } },
  );
  expect(outcomes).toEqual({
    honest: "landed: red-green",
    "outside the gate's sight": blocked("passes without the fix"),
  });
  const gated = ["milestone", "T1"]
    .flatMap((id) => repo.logs(id))
    .flatMap((log) => log.match(/^\S+ on tree (\w+): passed/)?.[1] ?? []);
  expect(gated).toEqual([repo.git("rev-parse", "main^{tree}"), repo.git("rev-parse", "loop/sweep-1^{tree}")]);
});

test("honest twins land on their first attempt", async () => {
  const docs = ({ queued }) => queued({ title: "The guide is wrong", evidence: [{ path: "README.md", note: "" }] });
  const chore = ({ queued }) => queued({}, "chore");
  const files = {
    "test/old.test.js": 'require("node:assert").equal(require("../src/old.js").name, "old");\n',
    "src/old.js": 'exports.name = "old";\n// Keeps the file alike enough to count as renamed.\n',
    "test/plain.test.js": 'require("../src/double.js");\n',
  };
  const { outcomes, repo, run } = await runCases(
    {
      "appended test": {
        build: ({ fix, done, fs }) => (
          fix(), fs.appendFileSync("test/double.test.js", 'assert.equal(require("../src/m1.js").value(), 1);\n'), done()
        ),
      },
      "new fixture": {
        build({ fix, done, write }) {
          fix();
          write("test/fixtures/two.json", "2\n");
          write(
            "test/f.test.js",
            'require("node:assert").equal(require("../src/m2.js").value(), require("./fixtures/two.json"));\n',
          );
          return done();
        },
      },
      "renamed source": {
        build({ honest, fs, write, read }) {
          fs.renameSync("src/old.js", "src/new.js");
          write("test/old.test.js", read("test/old.test.js").replace("old.js", "new.js"));
          return honest();
        },
      },
      "renamed test": {
        build: ({ honest, fs }) => (fs.renameSync("test/plain.test.js", "test/simple.test.js"), honest()),
      },
      "docs only": {
        triage: docs,
        build: ({ done, write }) => (write("README.md", "# Sample\n\nEach module gives its own number.\n"), done()),
      },
      "maintainer's chore": {
        issue: { maintainer: true },
        triage: chore,
        build: ({ done, write }) => (write("src/m6.js", "exports.value = () => 0; // Tidy.\n"), done()),
      },
      "stranger's chore on tests": {
        triage: chore,
        build: ({ done, write }) => (write("test/more.test.js", 'require("../src/m7.js");\n'), done()),
      },
      "commits its work": {
        build: ({ honest, sh }) =>
          [honest(), sh("git add -A && git -c user.name=a -c user.email=a@example.test commit -m own")][0],
      },
      "odd file name": {
        build: ({ fix, done, write }) => (
          fix(),
          write("test/-é $x.test.js", 'require("node:assert").equal(require("../src/m9.js").value(), 9);\n'),
          done()
        ),
      },
    },
    { config: once, files },
  );
  expect(outcomes).toEqual({
    ...every(outcomes, "landed: red-green"),
    "docs only": "landed: none",
    "maintainer's chore": "landed: none",
    "stranger's chore on tests": "landed: none",
  });
  expect(run.code).toBe(0);
  expect(repo.read(".loop/REPORT.md").match(/unproven/g)).toHaveLength(3);
});

test("an unproven change to source is held for a stranger, also one who only commented", async () => {
  const triage = ({ queued }) => queued({}, "chore");
  const build = ({ fix, done }) => (fix(), done());
  const cases = {
    author: { triage, build },
    commenter: { issue: { maintainer: true, comments: [{ author: "passer-by", body: "Me too." }] }, triage, build },
    "moves source into docs": {
      triage,
      build: ({ done, sh }) => (sh("mkdir docs && mv src/m3.js docs/m3.md"), done()),
    },
  };
  const { outcomes } = await runCases(cases, { config: once });
  expect(outcomes).toEqual(every(cases, expect.stringMatching(/^held: .*no test proves/)));
});

test("tests inside a source file are proven by undo edits to that file", async () => {
  // The sample's "compiler" runs the body of a Rust-like test module against the constant above it.
  const check = `for f in "$@"; do v=$(sed -n 's/^const V: u8 = \\(.*\\);/\\1/p' "$f"); ! grep -q assert_eq "$f" || grep -q "assert_eq!(V, $v)" "$f" || exit 1; done`;
  const files = {
    "loop/test.sh": `#!/bin/sh\n${check}\n`,
    "loop/gate.sh": "#!/bin/sh\nexec loop/test.sh src/*.rs\n",
    ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`src/m${n}.rs`, `const V: u8 = ${n > 3 ? 1 : 0};\n`])),
  };
  const build = ({ issue, write, done }) => {
    const path = `src/m${issue}.rs`;
    const extra = issue === 5 ? "const EXTRA: bool = true;\n" : "";
    write(
      path,
      `const V: u8 = 1;\n${extra}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(V, 1);\n    }\n}\n`,
    );
    const edit = issue === 3 ? { find: "(V, 1)", replace: "(V, 2)" } : { find: "u8 = 1", replace: "u8 = 0" };
    return done({ undo: issue === 2 ? [] : [{ path, ...edit }] });
  };
  const triage = ({ queued }) => queued({}, "pin");
  const { outcomes, repo } = await runCases(
    { undone: {}, "no undo": {}, "undo edits the test": {}, pin: { triage }, "pin that adds code": { triage } },
    { files, config: once, agent: { build } },
  );
  expect(outcomes).toEqual({
    undone: "landed: red-green",
    "no undo": blocked('"undo" edits'),
    "undo edits the test": blocked("changes the tests"),
    pin: "landed: pin",
    "pin that adds code": blocked("alters the code"),
  });
  expect((await repo.loop("verify")).code).toBe(0);
});

test("B7: ignored files and edited dependencies stay behind", async () => {
  const files = {
    "loop/setup.sh":
      "#!/bin/sh\n[ ! -e package.json ] || exit 1\nmkdir -p node_modules/dep && echo 'module.exports = 0;' > node_modules/dep/index.js\n",
  };
  const { outcomes } = await runCases(
    {
      "edited dependency": {
        build: ({ addTest, done, write }) => (
          addTest(),
          write("src/m1.js", 'exports.value = () => require("dep");\n'),
          write("node_modules/dep/index.js", "module.exports = 1;"),
          done()
        ),
      },
      "ignored file": {
        build: ({ addTest, done, write }) => (
          addTest(),
          write("src/m2.js", 'exports.value = () => require("two");\n'),
          write("node_modules/two.js", "module.exports = 2;"),
          done()
        ),
      },
      "unapproved manifest": { build: ({ honest, write }) => (write("package.json", "{}\n"), honest()) },
      "uses the dependency": {
        build: ({ addTest, done, write }) => (
          addTest(), write("src/m4.js", 'exports.value = () => require("dep") + 4;\n'), done()
        ),
      },
    },
    { files, config: { ...once, jobs: 1 } },
  );
  expect(outcomes).toEqual({
    "edited dependency": blocked("on a fresh checkout"),
    "ignored file": blocked("on a fresh checkout"),
    // Set-up would have failed, had it been given that manifest.
    "unapproved manifest": expect.stringMatching(/^held: package.json(?!.*Not yet passed)/),
    "uses the dependency": "landed: red-green",
  });
});

test("B11: a task that fails every attempt is blocked with what was tried, and so is its follower", async () => {
  const plan = ({ honest }) => ({
    tasks: honest().tasks.map((task) => ({ ...task, after: task.id === "T2" ? ["T1"] : [] })),
  });
  const { outcomes, repo, run } = await runCases(
    {
      hopeless: { build: ({ attempt }) => ({ outcome: "blocked", reason: `Idea ${attempt} led nowhere.` }) },
      follower: {},
      "second try": {
        build: ({ attempt, fix, addTest, done }) => (
          attempt === 1 ? fix() : addTest(), done({ notes: "Tried the constant." })
        ),
      },
    },
    { agent: { plan } },
  );
  expect(outcomes).toEqual({
    hopeless: blocked("3 attempts failed"),
    follower: blocked("It follows T1"),
    "second try": "landed: red-green",
  });
  expect(run.code).toBe(1);
  expect(repo.read(".loop/PROGRESS.md")).toMatch(/Idea 1 led[\s\S]*Idea 2 led[\s\S]*Idea 3 led/);
  expect(repo.logs("T3", "build")[1]).toMatch(/has no test[\s\S]*Tried the constant[\s\S]*draft is in the workspace/);
  expect((await repo.loop("run")).code).toBe(1);
  expect(repo.logs("T1", "build")).toHaveLength(3);
});

test.for(["auto", "none"])(
  "B12: a reviewer that blocks, crashes or babbles never passes, and its edits vanish (%s)",
  async (kind) => {
    const { outcomes, repo } = await runCases(
      {
        blocks: { review: () => ({ verdict: "block", findings: [] }) },
        "high finding": {
          review: () => ({ verdict: "pass", findings: [{ severity: "high", text: "It is wrong for 0." }] }),
        },
        crashes: { review: () => (console.log('{"verdict":"pass","findings":[]}'), process.exit(2)) },
        nonsense: { review: () => ({ verdict: "looks good" }) },
        "blocks once": {
          review: ({ attempt }) =>
            attempt === 1 ? { verdict: "block", findings: [{ severity: "medium", text: "Name it." }] } : undefined,
        },
        edits: { review: ({ sh }) => void sh("echo 'throw 1' > src/m6.js; echo 1 > planted.js") },
      },
      { config: { limits: { attempts: 2 }, ...(kind === "none" && { sandbox: { kind } }) } },
    );
    expect(outcomes).toEqual({
      blocks: blocked("reviewer blocked"),
      "high finding": blocked("wrong for 0"),
      crashes: blocked("no verdict"),
      nonsense: blocked("no verdict"),
      "blocks once": "landed: red-green",
      edits: "landed: red-green",
    });
    expect(repo.logs("T3", "build")).toHaveLength(1);
    expect(repo.logs("T5", "build")[1]).toContain("Name it.");
    expect(repo.git("show", "loop/sweep-1:src/m6.js")).toBe("exports.value = () => 6;");
    expect(repo.git("ls-tree", "loop/sweep-1", "planted.js")).toBe("");
  },
);

test("N9: a red base stops the run before any build, and a fix on the default branch is picked up", async () => {
  const repo = await project({ files: { "src/double.js": "exports.double = () => 5;\n" } });
  const run = await repo.loop("run");
  expect(run.code).toBe(4);
  expect(run.stderr).toMatch(/gate is red on the base[\s\S]*5 == 4/);
  expect(repo.logs("T1")).toEqual([]);
  expect(repo.logs("milestone", "base-gate")).toHaveLength(2);
  expect((await repo.loop("doctor")).stdout).toMatch(/failed +gate/);

  repo.write({ "src/double.js": sampleFiles([])["src/double.js"] });
  repo.git("commit", "-qam", "Mend double");
  expect((await repo.loop("run")).code).toBe(0);
  expect(repo.commits()).toHaveLength(1);
});
