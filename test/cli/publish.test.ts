import { expect, test } from "vitest";
import { openState } from "../../src/state/state.ts";
import { project } from "../support/project.ts";
import { addRemote, commitOn, localSsh, projectOnGitHub } from "../support/remotes.ts";
import { commitFiles } from "../support/scratch.ts";
import { openTerminal, terminalTest } from "../support/terminal.ts";

const BRANCH = "loop/sweep-1";
const DUMMY = ["ghp", "R7tYq2LmZ8vB4nXc1KdS9wHf3JpA6eGu5TiO"].join("_");

test("shows what would leave, needs consent, and keeps one pull request up to date", async () => {
  const { repo, github, origin, pulls } = await projectOnGitHub({
    issues: 2,
    config: { limits: { attempts: 1 } },
    agent: {
      build: ({ issue }) => (issue === 2 ? { outcome: "blocked", reason: "No idea." } : undefined),
      review: () => ({ verdict: "pass-with-notes", findings: [{ severity: "low", text: "Ask @owner; fixes #2" }] }),
    },
    milestone: false,
  });
  commitFiles(repo.dir, { "notes.txt": "mine\n" }, "An unpushed commit");
  await repo.loop("milestone", "sweep-1");
  await repo.loop("run");
  const onlyScannerKnows = ["figd", "R7tYq2LmZ8vB4nXc1KdS9wHf3JpA6eGu5TiO9xQ2"].join("_");
  openState(repo.dir).progress.update("T1", { gate: `Fetching with ${onlyScannerKnows}\n2 tests passed` });
  repo.git("tag", "-a", "-m", "v1", "v1", BRANCH);
  for (const setting of [
    "push.followTags=true",
    "remote.origin.mirror=true",
    "remote.origin.push=+refs/*:refs/*",
    "push.pushOption=merge",
  ])
    repo.git("config", ...setting.split("="));
  const main = origin.git("rev-parse", "main");

  const refused = await repo.loop("publish");
  expect(refused.code).toBe(4);
  expect(refused.stderr).toContain("add --yes");
  for (const text of [
    "2 commits that the remote lacks",
    "An unpushed commit (not of this milestone)",
    "│ Closes #1",
    "sweep-1 is not complete",
  ])
    expect(refused.stdout).toContain(text);
  expect(origin.refs()).toEqual(["refs/heads/main"]);

  github.once(
    "POST R/pulls",
    { status: 403, body: { message: "No" } },
    async (_, next) => (await next()) && { drop: true },
  );
  expect((await repo.loop("publish", "--yes")).code).toBe(4);
  expect(origin.refs()).toEqual([`refs/heads/${BRANCH}`, "refs/heads/main"]);
  expect(origin.git("rev-parse", "main")).toBe(main);
  const resumed = JSON.parse((await repo.loop("publish", "--yes", "--json")).stdout);
  expect(resumed.branches).toMatchObject([{ pushed: false, pullRequest: { number: 3, action: "opened" } }]);
  const [pull] = pulls();
  expect(pull.body).toContain("AssertionError");
  expect(pull.body).toContain("[redacted]\n2 tests passed");
  expect(pull.body).not.toContain(onlyScannerKnows);
  expect(pull.body.match(/(?:closes|fixes) #\d+|@owner/gi)).toEqual(["Closes #1"]);

  const writes = github.writes().length;
  expect((await repo.loop("publish")).stdout).toContain("Nothing to publish");
  expect(github.writes()).toHaveLength(writes);

  pull.body = `Read this first.\r\n${pull.body}\r\nAnd this.`;
  const tip = commitOn(repo, BRANCH, { "more.txt": "more\n" }, "Polish");
  expect((await repo.loop("publish", "--yes")).stdout).toContain("#3 is updated");
  expect(pulls()).toHaveLength(1);
  expect(pull.body).toMatch(/^Read this first\..*Polish.*And this\.$/s);
  expect(origin.git("rev-parse", BRANCH)).toBe(tip);

  pull.state = "closed";
  origin.git("branch", "-D", BRANCH);
  expect((await repo.loop("publish", "--yes")).stdout).toContain("#3, was closed");
  expect(origin.refs()).toEqual(["refs/heads/main"]);
});

test("with the files tracker it only pushes: past the user's hook, never by force, never the default branch", async () => {
  const repo = await project({ issues: 0 });
  expect((await repo.loop("publish", "--yes")).stderr).toContain("has no commits to publish");
  const first = commitOn(repo, BRANCH, { "a.txt": "a\n" });
  expect((await repo.loop("publish", "--yes")).stderr).toContain("has no remote");
  const origin = addRemote(repo);
  repo.write({ ".git/hooks/pre-push": "#!/bin/sh\necho not today\nexit 1\n" });
  expect(await repo.loop("publish", "--yes")).toMatchObject({ code: 1, stderr: expect.stringContaining("not today") });
  repo.write({ ".git/hooks/pre-push": "#!/bin/sh\n" });
  expect((await repo.loop("publish", "--yes")).code).toBe(0);
  expect(origin.git("rev-parse", BRANCH)).toBe(first);

  repo.git("branch", "-f", BRANCH, "main");
  commitOn(repo, BRANCH, { "b.txt": "b\n" });
  expect((await repo.loop("publish", "--yes")).stderr).toContain("never forces");
  origin.git("symbolic-ref", "HEAD", `refs/heads/${BRANCH}`);
  expect((await repo.loop("publish", "--yes")).stderr).toContain("is the default branch");
  expect(origin.git("rev-parse", BRANCH)).toBe(first);
});

terminalTest("asks in a terminal, where the default is no, and pushes exactly the commit that it showed", async () => {
  const repo = await project({ issues: 0 });
  const origin = addRemote(repo);
  const shown = commitOn(repo, BRANCH, { "a.txt": "a\n" });
  const terminal = openTerminal(repo);
  terminal.run("publish");
  await terminal.shows(/Publish this\?/);
  terminal.tmux("send-keys", "Enter");
  await terminal.shows(/Nothing was published\.\nexit 1/);
  expect(origin.refs()).toEqual(["refs/heads/main"]);

  terminal.tmux("clear-history");
  terminal.run("publish");
  await terminal.shows(/Publish this\?[^$]*Yes \/ . No\s+\S?$/);
  commitOn(repo, BRANCH, { "b.txt": "b\n" });
  terminal.tmux("send-keys", "y");
  await terminal.shows(/Pushed .*\nexit 0/);
  expect(origin.git("rev-parse", BRANCH)).toBe(shown);
});

test("refuses a secret in any outgoing commit, without repeating it", async () => {
  const held = ["held", "value", "7781", "qz"].join("-");
  const repo = await project({ issues: 0, env: { SOME_API_KEY: held } });
  commitFiles(repo.dir, { "old.txt": `${DUMMY}\n` }, "Published long ago");
  const origin = addRemote(repo);
  repo.git("switch", "-q", BRANCH);
  commitFiles(repo.dir, { "key.txt": `${DUMMY}\n` });
  commitFiles(repo.dir, { "key.txt": "gone\n" }, `Uses ${held}`);
  commitFiles(repo.dir, { "large.bin": `\0${" ".repeat(5 * 2 ** 20)}${held}` });
  repo.git("merge", "-q", "--no-edit", "main");

  const { code, stderr, output } = await repo.loop("publish", "--yes");
  expect(code).toBe(1);
  expect(stderr.match(/^\w{7}: .*/gm)).toEqual([
    expect.stringContaining("key.txt gains what looks like a secret"),
    expect.stringContaining("Its message holds a credential"),
    expect.stringContaining("large.bin holds a credential"),
  ]);
  for (const value of [held, DUMMY]) expect(output).not.toContain(value);
  expect(origin.refs()).toEqual(["refs/heads/main"]);
});

test("a dummy key passes once its diff is approved, and a held credential never", async () => {
  const repo = await project({
    data: DUMMY,
    config: { limits: { attempts: 1 } },
    agent: { build: ({ write, data }) => void write("test/key.txt", `${data}\n`) },
  });
  addRemote(repo);
  await repo.loop("run");
  repo.edit(".loop/PLAN.md", (text) => text.replace("Fingerprint", "Approved").replace(/(State\W+)held/, "$1pending"));
  expect((await repo.loop("build")).code).toBe(0);
  Object.assign(repo.env, { GH_TOKEN: DUMMY });
  expect((await repo.loop("publish", "--yes")).stderr).toContain("holds a credential of this machine");
  Object.assign(repo.env, { GH_TOKEN: "" });
  expect((await repo.loop("publish", "--yes")).stdout).toContain("Pushed");
});

test("a fork gets the branch and upstream the pull request; another forge gets only the branch", async () => {
  const { repo, origin: upstream, pulls } = await projectOnGitHub({ issues: 0, milestone: false });
  repo.git("remote", "rename", "origin", "upstream");
  const fork = addRemote(repo, "origin", "contributor/project.git");
  localSsh(repo);
  commitFiles(repo.dir, { "old.txt": `${DUMMY}\n` }, "Public upstream");
  repo.git("push", "-q", "upstream", "main");
  await repo.loop("milestone", "sweep-1");
  commitOn(repo, BRANCH, { "a.txt": "a\n" });

  repo.git("remote", "set-url", "origin", "git@forge:contributor/project.git");
  const { stdout } = await repo.loop("publish", "--yes");
  expect(stdout).toContain("To origin, forge:contributor/project.git");
  expect(fork.refs()).toContain(`refs/heads/${BRANCH}`);
  expect(upstream.refs()).toEqual(["refs/heads/main"]);
  expect(pulls()).toMatchObject([{ pull: { head: `contributor:${BRANCH}`, base: "main" } }]);

  repo.git("remote", "set-url", "origin", "git@forge.invalid:contributor/project.git");
  commitOn(repo, BRANCH, { "b.txt": "b\n" });
  const other = JSON.parse((await repo.loop("publish", "--yes", "--json")).stdout);
  expect(other.branches).toMatchObject([{ pushed: true, pullRequest: null }]);
});

test("--per-issue keeps dependent fixes together, and a repeat changes nothing", async () => {
  const { repo, github, origin, pulls } = await projectOnGitHub({
    issues: 4,
    config: { jobs: 1 },
    agent: {
      plan: ({ honest }) => ({
        tasks: honest().tasks.map((task) => ({ ...task, after: task.issue === 3 ? ["T1"] : [] })),
      }),
      // Nothing in the plan or the diff says that the fourth needs the second: only the gate can tell.
      build({ issue, addTest, fix, write, done }) {
        addTest();
        if (issue === 4) write("src/m4.js", 'exports.value = () => 2 * require("./m2.js").value();\n');
        else fix();
        return done();
      },
    },
  });
  expect((await repo.loop("run")).code).toBe(0);
  expect((await repo.loop("publish", "--per-issue", "--yes")).code).toBe(0);
  const closed = pulls().map(({ pull, body }) => [pull.head, body.match(/Closes #\d/g)]);
  expect(closed.sort()).toEqual([
    [`owner:${BRANCH}-issue-1`, ["Closes #1", "Closes #3"]],
    [`owner:${BRANCH}-issue-2`, ["Closes #2", "Closes #4"]],
  ]);
  expect(origin.git("diff", "--name-only", "main", `${BRANCH}-issue-2`, "--", "src")).toBe("src/m2.js\nsrc/m4.js");
  expect((await repo.loop("drop", "T4")).stderr).toContain(`already pushed, to origin/${BRANCH}-issue-2`);

  const before = [origin.git("for-each-ref"), github.writes().length];
  expect((await repo.loop("publish", "--per-issue", "--yes")).stdout).toContain("Nothing to publish");
  expect([origin.git("for-each-ref"), github.writes().length]).toEqual(before);
});
