import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { commitFiles } from "../support/scratch.ts";

const BRANCH = "loop/sweep-1";
const states = async (repo) => (await repo.status()).tasks.map((task) => task.state);
const subjects = (repo) => repo.commits().map((message) => message.split("\n")[0]);

/** Issue N is landed as the Nth commit. */
async function landed(issues, options = {}) {
  const plan = ({ honest }) => ({
    tasks: honest().tasks.map((task) => ({ ...task, after: task.issue > 1 ? [`T${task.issue - 1}`] : [] })),
  });
  const repo = await project({
    issues,
    config: { limits: { attempts: 1 } },
    ...options,
    agent: { plan, ...options.agent },
  });
  expect((await repo.loop("run")).code).toBe(0);
  return repo;
}

function commitAsPerson(repo, files) {
  repo.git("switch", "-q", BRANCH);
  commitFiles(repo.dir, files);
  repo.git(
    "commit",
    "-q",
    "--amend",
    "--author=contributor <c@example.com>",
    "--date=2020-02-03T04:05:06+0530",
    "-m",
    "Add notes\n\n# Kept",
    "--cleanup=verbatim",
  );
  repo.git("switch", "-q", "main");
}

test("revise rebuilds a commit in its place, and neither a kill nor a failure costs the old one", async () => {
  const repo = await landed(2);
  commitAsPerson(repo, { "NOTES.md": "Notes\n" });
  const old = repo.git("rev-parse", BRANCH);
  const person = () => repo.git("log", "-1", "--format=%an %ae %aI %B", BRANCH);
  const before = person();

  repo.setAgent({ build: ({ pause }) => pause("never") });
  const killed = repo.start("revise", "T1", "--once", "Only this once");
  await repo.paused("T1", "never");
  expect((await repo.loop("drop", "T2")).stderr).toContain("Another run is at work");
  killed.child.kill("SIGKILL");
  await killed.done;

  const build = ({ read, write, done }) => {
    write("src/m1.js", `// Says why.\n${read("src/m1.js")}`);
    return done();
  };
  repo.setAgent({ build, review: () => ({ verdict: "block", findings: [{ severity: "high", text: "Worse" }] }) });
  expect((await repo.loop("revise", "T1", "Comments say why")).code).toBe(1);
  expect(repo.git("rev-parse", BRANCH)).toBe(old);
  expect(repo.read(".loop/PROGRESS.md")).not.toContain("Review: block");

  repo.setAgent({ build });
  expect((await repo.loop("revise", "1", "Comments", "say", "why")).code).toBe(0);
  expect(repo.git("show", `${BRANCH}~2:src/m1.js`)).toContain("// Says why.\nexports.value = () => 1;");
  expect(person()).toBe(before);
  expect(repo.git("for-each-ref", "--format=%(objectname)", "refs/loop/")).toContain(old);
  expect(repo.logs("T2", "replay-gate")).toHaveLength(1);
  expect(repo.logs("T1", "review").at(-1)).toMatch(/house rules\n\n- Comments say why\n\n/);
  expect(repo.read(".loop/RULES.md")).not.toContain("Only this once");
  const { complete, tasks } = await repo.status();
  expect([complete, tasks[1].commit]).toEqual([true, repo.git("rev-parse", `${BRANCH}~1`)]);
});

test("a revision that needs approval waits in the inbox, and then lands", async () => {
  const repo = await landed(1);
  repo.setAgent({ build: ({ write }) => write(".github/workflows/ci.yml", "on: push\n") });
  expect((await repo.loop("revise", "T1", "Run it in CI")).code).toBe(1);
  expect(await states(repo)).toEqual(["held"]);
  expect((await repo.loop("approve", "T1")).code).toBe(0);
  expect((await repo.loop("build")).code).toBe(0);
  expect(repo.git("diff", "--name-only", "main", BRANCH).split("\n")).toHaveLength(3);
});

test("drop refuses what it must not rewrite, and requeues a later task that needed the commit", async () => {
  const repo = await landed(3, {
    agent: {
      build({ issue, write }) {
        if (issue === 2)
          write("test/both.test.js", 'require("node:assert").equal(require("../src/m1.js").value(), 1);\n');
      },
    },
  });
  const old = repo.git("rev-parse", BRANCH);
  const refused = async (message) => {
    const tip = repo.git("rev-parse", BRANCH);
    expect(await repo.loop("drop", "T1")).toMatchObject({ code: 4, stderr: expect.stringContaining(message) });
    expect(repo.git("rev-parse", BRANCH)).toBe(tip);
    repo.git("branch", "-f", BRANCH, old);
  };
  repo.git("update-ref", "refs/remotes/origin/review", `${BRANCH}~1`);
  await refused("already pushed, to origin/review");
  repo.git("update-ref", "-d", "refs/remotes/origin/review");
  repo.git("branch", "-f", BRANCH, repo.git("commit-tree", "-p", old, "-p", "main", "-m", "Merge", `${old}^{tree}`));
  await refused("merges are not replayed");
  commitAsPerson(repo, { "src/m1.js": "exports.value = () => 0 + 1;\n" });
  await refused("is a person's commit, and no longer applies");
  expect(await states(repo)).toEqual(["landed", "landed", "landed"]);

  repo.git("switch", "-q", BRANCH);
  repo.git("update-index", "--assume-unchanged", "loop/config.yaml");
  repo.configure({ agent: { kind: "claude" } });
  expect((await repo.loop("drop", "T1", "--reason", "It is by design")).code, "with no login").toBe(0);
  repo.configure({});
  expect(subjects(repo)).toEqual(["fix: give 3 from m3 (#3)"]);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(await states(repo)).toEqual(["dropped", "pending", "landed"]);
  expect(repo.git("rev-parse", "refs/loop/sweep-1/T2")).toBe(repo.git("rev-parse", `${old}~1`));
  expect(repo.read(".loop/TRIAGE.md")).toContain("It is by design");

  // A kill after the state was written, and before the branch moved, leaves exactly this.
  repo.git("reset", "-q", "--hard", old);
  expect(await states(repo)).toEqual(["landed", "landed", "landed"]);
});
