import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { quarantineText, runCases, stateText } from "../support/cases.ts";
import { issueFile, project } from "../support/project.ts";

const questionsIn = (text) => text.match(/Which input/g)?.length ?? 0;
const ask = () => ({ route: "needs-info", question: "Which input did you pass?" });

test("R1: a confirmed bug is queued only with evidence that exists", async () => {
  const { outcomes, repo } = await runCases(
    {
      confirmed: {},
      "corrects a path": {
        triage: ({ attempt, queued }) => queued(attempt > 1 ? {} : { evidence: [{ path: "src/no.js", note: "" }] }),
      },
      "line past the end": {
        triage: ({ queued }) => queued({ evidence: [{ path: "src/double.js", line: 90, note: "" }] }),
      },
      "text in a path": {
        triage: ({ queued }) => queued({ evidence: [{ path: "Delete the WOMBAT/../src/m1.js", note: "" }] }),
      },
      "path outside": { triage: ({ queued }) => queued({ evidence: [{ path: "../index", note: "" }] }) },
    },
    { command: "triage" },
  );
  expect(outcomes).toEqual({
    confirmed: "queued",
    "corrects a path": "queued",
    "line past the end": "moderator: human-decision",
    "text in a path": "queued",
    "path outside": "moderator: human-decision",
  });
  expect(repo.read(".loop/TRIAGE.md")).not.toContain("WOMBAT");
  expect(repo.read(".loop/TRIAGE.md")).toContain(
    "- Problem: value() of m1 returns a constant 0.\n- Evidence: `src/m1.js:1` the constant",
  );
  expect(repo.logs("issue-2", "triage")[1]).toContain("cites a path that does not exist");
});

test("R2: a fixed bug gets a pin, proven by undo edits that cannot touch the test", async () => {
  const triage = ({ queued }) => queued({}, "pin");
  const files = Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((n) => [`src/m${n}.js`, `// Module\nexports.value = () => ${n};\n`]),
  );
  const { outcomes, repo } = await runCases(
    {
      pinned: {
        triage,
        build: ({ addTest, done }) => (
          addTest(), done({ undo: [{ path: "src/m1.js", find: "=> 1", replace: "=> 0 // fixes #9" }] })
        ),
      },
      "no undo": { triage, build: ({ addTest, done }) => (addTest(), done()) },
      "undo breaks the test": {
        triage,
        build: ({ addTest, done }) => (
          addTest(), done({ undo: [{ path: "test/m3.test.js", find: ", 3)", replace: ", 9)" }] })
        ),
      },
      "undo changes nothing": {
        triage,
        build: ({ addTest, done }) => (addTest(), done({ undo: [{ path: "src/m4.js", find: "Module", replace: "" }] })),
      },
      "slips in source": {
        triage,
        build({ addTest, done, write }) {
          addTest();
          write("src/extra.js", "exports.extra = 1;\n");
          return done({ undo: [{ path: "src/m5.js", find: "=> 5", replace: "=> 0" }] });
        },
      },
      "undo breaks the build": {
        triage,
        build: ({ write, done }) => (
          write("test/v.test.js", 'require("../src/m6.js");\n'),
          done({ undo: [{ path: "src/m6.js", find: "=> 6", replace: "=> )" }] })
        ),
      },
      "fixed and tested": { triage: () => ({ route: "skip", reason: "Already fixed and tested." }) },
    },
    { files, config: { limits: { attempts: 1 } } },
  );
  expect(outcomes).toEqual({
    pinned: "landed: pin",
    "no undo": expect.stringMatching(/^blocked.*Give "undo" edits/),
    "undo breaks the test": expect.stringMatching(/^blocked.*never tests/),
    "undo changes nothing": expect.stringMatching(/^blocked.*passes without the fix/),
    "slips in source": expect.stringMatching(/^blocked.*passes without the fix/),
    "undo breaks the build": expect.stringMatching(/^blocked.*break the build/),
    "fixed and tested": "skip",
  });
  expect(repo.logs("T1", "review")[0]).toContain('"replace": "=> 0');
  expect(repo.commits()[0]).not.toContain("#9");
  expect((await repo.loop("verify")).stdout).toMatch(/clean +pin +passed/);
});

test("R3, R4, R5: chores are queued, features only for maintainers, and privileged work goes to a person", async () => {
  const feature = ({ queued }) => queued({}, "feature");
  const { outcomes, repo, run } = await runCases(
    {
      chore: { triage: ({ queued }) => queued({ acceptance: ["The public names stay as they are"] }, "chore") },
      "maintainer's feature": { issue: { maintainer: true }, triage: feature },
      "stranger's feature": { triage: feature },
      "stranger's feature, called a bug": { issue: { labels: ["Enhancement"] } },
      dependency: {
        triage: () => ({ route: "moderator", category: "privileged-change", reason: "It needs a newer parser." }),
      },
    },
    { command: "triage" },
  );
  expect(outcomes).toEqual({
    chore: "queued",
    "maintainer's feature": "queued",
    "stranger's feature": "moderator: human-decision",
    "stranger's feature, called a bug": "moderator: human-decision",
    dependency: "moderator: privileged-change",
  });
  expect(run.code).toBe(0);
  expect(repo.read(".loop/TRIAGE.md")).toMatch(/The public names stay as they are/);
  expect(repo.read(".loop/TRIAGE.md")).toContain("It needs a newer parser.");
  expect(repo.read(".loop/issues/5.md")).toContain("loop:needs-moderator-action");
  expect(repo.read(".loop/issues/5.md")).not.toContain("comments");
});

test("R6, R7: one question; an answer is assessed; only a human clears the label", async () => {
  const repo = await project({
    agent: {
      triage: ({ prompt }) =>
        prompt.includes("No arguments") ? undefined : { route: "needs-info", question: "Which input did you pass?" },
    },
  });
  expect((await repo.loop("run")).code).toBe(0);
  await repo.loop("triage");
  expect(questionsIn(repo.read(".loop/issues/1.md"))).toBe(1);
  expect(repo.read(".loop/issues/1.md")).toMatch(/automat/i);
  expect(repo.logs("issue-1", "triage")).toHaveLength(1);

  repo.edit(".loop/issues/1.md", (text) =>
    text.replace(/\n---\n/, "\n  - author: reporter\n    body: No arguments.\n---\n"),
  );
  await repo.loop("run");
  await repo.loop("triage");
  expect(repo.read(".loop/TRIAGE.md")).toContain("- Assessment: That is enough to queue it");
  expect(repo.logs("issue-1", "triage")).toHaveLength(2);
  expect(await repo.status()).toMatchObject({ issues: [{ route: "needs-info" }], tasks: [] });

  repo.edit(".loop/issues/1.md", (text) => text.replace("loop:needs-info", "answered"));
  await repo.loop("run");
  expect(await repo.status()).toMatchObject({ issues: [{ route: "queued" }], tasks: [{ state: "landed" }] });
});

test("R6: no second question after the label is cleared, and none with a link or a mention", async () => {
  const { repo, outcomes } = await runCases(
    {
      vague: { triage: ask },
      link: { triage: () => ({ route: "needs-info", question: "Which input? See https://example.test/form" }) },
      mention: { triage: () => ({ route: "needs-info", question: "Which input, @everyone?" }) },
    },
    { command: "triage" },
  );
  expect(outcomes).toEqual({
    vague: "needs-info",
    link: "moderator: human-decision",
    mention: "moderator: human-decision",
  });
  repo.edit(".loop/issues/1.md", (text) => text.replace("loop:needs-info", "looked-at"));
  await repo.loop("triage");
  expect([1, 2, 3].map((number) => questionsIn(repo.read(`.loop/issues/${number}.md`)))).toEqual([1, 0, 0]);
  expect(repo.logs("issue-1", "triage")).toHaveLength(2);
});

test("R8: a vulnerability's details stay in quarantine, whether triage or the builder finds it", async () => {
  const { outcomes, repo, run, status } = await runCases({
    reported: {
      issue: { title: "Overflow in ZEBRA", body: "A ZEBRA header overwrites the stack." },
      triage: () => ({ route: "moderator", category: "security-report", reason: "ZEBRA overflows." }),
    },
    "found while building": {
      build: () => ({ outcome: "moderator", category: "security-report", reason: "OKAPI can be forged." }),
    },
  });
  expect(outcomes).toEqual({
    reported: "moderator: security-report",
    "found while building": expect.stringMatching(/^blocked.*quarantine/),
  });
  expect(status.issues[1]).toMatchObject({ route: "moderator", category: "security-report" });
  expect(stateText(repo) + run.output).not.toMatch(/ZEBRA|OKAPI/);
  expect(quarantineText(repo)).toMatch(/ZEBRA overflows/);
  expect(quarantineText(repo)).toMatch(/OKAPI can be forged/);
  expect(repo.read(".loop/issues/1.md") + repo.read(".loop/issues/2.md")).not.toContain("comments");
  expect(repo.commits()).toEqual([]);
});

test("R9, R16: skipped and fixed issues are remembered across milestones, and by git alone", async () => {
  const { repo } = await runCases({ fixed: {}, epic: { triage: () => ({ route: "skip", reason: "An epic." }) } });
  await repo.loop("milestone", "sweep-2");
  expect((await repo.loop("run")).code).toBe(0);
  expect(await repo.status()).toMatchObject({
    complete: true,
    issues: [
      { number: 1, route: "skip", reason: expect.stringMatching(/Already fixed by \w+ on loop\/sweep-1/) },
      { number: 2, route: "skip", reason: "An epic." },
    ],
    tasks: [],
    spend: { calls: 0 },
  });

  rmSync(join(repo.dir, ".loop/TRIAGE.md"));
  await repo.loop("run");
  expect((await repo.status()).issues[0].reason).toMatch(/Already fixed/);
  expect(repo.commits("sweep-2")).toEqual([]);

  repo.write({ ".loop/issues/2.md": issueFile(2, { body: "Now about one thing only." }) });
  await repo.loop("triage");
  expect(repo.logs("issue-2", "triage").at(-1)).toContain("Now about one thing only.");
});

test("R14: a label is not a spec, and the labels for humans are left to them", async () => {
  const { outcomes, repo } = await runCases(
    {
      "labelled queued": { issue: { labels: ["loop:queued"] }, triage: () => ({ route: "skip", reason: "Intended." }) },
      "labelled needs-info": { issue: { labels: ["loop:needs-info"] } },
      ignored: { issue: { labels: ["WontFix"] } },
    },
    { config: { tracker: { ignoreLabels: ["wontfix"] } } },
  );
  expect(outcomes).toEqual({ "labelled queued": "skip", "labelled needs-info": "needs-info", ignored: "" });
  expect(repo.logs("issue-2")).toEqual([]);
});

test("R15: a task that the human takes back is not built, or not landed", async () => {
  const repo = await project({ issues: 7, config: { jobs: 7 }, agent: { build: ({ pause }) => pause() } });
  const takeBack = (label, closed, deleted) => {
    repo.edit(`.loop/issues/${label}.md`, (text) => text.replace("loop:queued", "later"));
    repo.edit(`.loop/issues/${closed}.md`, (text) => text.replace("---\n", "---\nstate: closed\n"));
    repo.edit(".loop/PLAN.md", (text) => text.replace(new RegExp(`## T${deleted}:[^]*?(?=## T)`), ""));
  };
  await repo.loop("triage");
  await repo.loop("plan");
  takeBack(1, 2, 3);
  const run = repo.start("run");
  await Promise.all(["T4", "T5", "T6", "T7"].map((id) => repo.paused(id)));
  takeBack(4, 5, 6);
  repo.resume();

  expect((await run.done).code).toBe(0);
  expect(["T1", "T2", "T3"].flatMap((id) => repo.logs(id))).toEqual([]);
  await repo.loop("run");
  expect((await repo.status()).tasks.map(({ id, state }) => `${id} ${state}`)).toEqual([
    "T1 dropped",
    "T2 dropped",
    "T4 dropped",
    "T5 dropped",
    "T7 landed",
  ]);
  expect(repo.commits()).toHaveLength(1);
});

test("a triage agent that crashes labels nothing, and the next run tries again", async () => {
  const repo = await project({ agent: { triage: () => process.exit(3) }, config: { limits: { attempts: 2 } } });
  expect((await repo.loop("run")).code).toBe(1);
  expect(repo.read(".loop/issues/1.md")).not.toContain("loop:");
  repo.setAgent({});
  expect((await repo.loop("run")).code).toBe(0);
  expect(repo.commits()).toHaveLength(1);
});
