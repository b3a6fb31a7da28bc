import { expect, test } from "vitest";
import { parseIssueName } from "../../src/stages/decide/fix.ts";
import { fakeGitHub } from "../support/fake-github.ts";
import { project } from "../support/project.ts";

test("fix opens a milestone, takes only its issue, and does nothing twice", async () => {
  const repo = await project({
    issues: { 1: {}, 2: { labels: ["enhancement"] }, 3: {}, 4: { state: "closed" } },
    milestone: false,
    agent: { triage: ({ issue }) => (issue === 3 ? { route: "skip", reason: "A duplicate." } : undefined) },
  });
  expect(await repo.loop("fix")).toMatchObject({ code: 4, stderr: expect.stringContaining("A shell takes #") });
  expect((await repo.loop("fix", "#2")).code).toBe(0);
  expect(await repo.loop("fix", "2")).toMatchObject({ code: 0, stdout: expect.stringContaining("already landed") });
  expect(repo.commits("work-1")).toEqual([expect.stringContaining("Loop-Issue: 2\nLoop-Proof: red-green")]);
  expect(repo.logs("issue-2")).toHaveLength(1);
  expect(repo.logs("issue-1")).toEqual([]);

  await repo.loop("milestone", "next");
  expect((await repo.loop("fix", "2")).stdout).toContain("already fixed by");
  expect((await repo.loop("fix", "3")).code).toBe(1);
  expect((await repo.loop("fix", "4")).stderr).toContain("is closed");
  expect((await repo.loop("fix", "https://github.com/other/project/issues/1")).stderr).toContain(
    "is in github.com/other",
  );
});

test.each([
  [" 042 ", { number: 42 }],
  ["https://www.github.com/a/b/issues/42/#issuecomment-7", { number: 42, tracker: "github.com/a/b" }],
  ["github.com/a/b/issues/42?x=1", { number: 42, tracker: "github.com/a/b" }],
])("reads the issue %j", (word, name) => expect(parseIssueName(word)).toEqual(name));

test.each(["0", "4x", "1/2", "4#2", "https://github.com/a/b/pull/42", "the crash"])("refuses the issue %j", (word) => {
  expect(() => parseIssueName(word)).toThrow("is not an issue's number or URL");
});

test("add then run works with no remote and no issues, also during a run", async () => {
  const repo = await project({
    issues: 0,
    milestone: false,
    config: { tracker: { kind: "github" } },
    agent: {
      build({ task, write, done, pause }) {
        if (task === "T1") pause();
        write(`docs/${task}.md`, `Issue: ${process.env.LOOP_ISSUE}\n`);
        return done({ subject: `docs: write ${task}` });
      },
    },
  });
  expect((await repo.loop("add", "Write a guide\n## T9: not a task")).stdout).toContain("T1 is queued");
  expect((await repo.loop("add", "Write a guide\n## T9: not a task")).stdout).toContain("T1 is already queued");
  const run = repo.start("run");
  await repo.paused("T1");
  expect((await repo.loop("add", "--recipe", "ADR", "the storage format")).code).toBe(0);
  await repo.loop("add", "Never mind");
  expect((await repo.loop("drop", "t3")).code).toBe(0);
  repo.resume();
  expect((await run.done).code).toBe(0);
  expect(repo.commits("work-1")).toHaveLength(2);
  expect(repo.git("show", "loop/work-1:docs/T2.md")).toContain("Issue: undefined");
  expect(repo.logs("T2", "build")[0]).toMatch(/Record an architecture decision.*The request: the storage format/s);
  expect((await repo.loop("add", "--recipe", "frist-ci")).stderr).toMatch(/Did you mean "first-ci"\? .*adr, commit/);
});

test("drafts are posted one at a time, or dismissed", async () => {
  const github = await fakeGitHub({ issues: [{}, {}, {}] });
  const repo = await project({
    issues: 3,
    env: github.env,
    config: { tracker: { ...github.settings, write: false } },
    agent: {
      triage: ({ issue }) => (issue < 3 ? { route: "needs-info", question: "Which version is it?" } : undefined),
    },
  });
  await repo.loop("triage");
  expect((await repo.loop("inbox")).stdout).toMatch(/#1 {2}draft.*\| Which version is it\?.*\| #3 loop:queued/s);
  expect(github.writes()).toEqual([]);
  const posted = () => [...github.issues.values()].map(({ labels, comments }) => [labels.join(), comments.length]);
  await repo.loop("approve", "1");
  await repo.loop("approve", "labels");
  await repo.loop("deny", "2", "--reason", "I asked in person");
  expect(posted()).toEqual([
    ["loop:needs-info", 1],
    ["loop:needs-info", 0],
    ["loop:queued", 0],
  ]);
  expect((await repo.loop("fix", `${github.url}/owner/project/issues/3`)).code).toBe(0);
  expect((await repo.loop("inbox")).stdout).toContain("Nothing waits");
});
