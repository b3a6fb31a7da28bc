import { expect, test } from "vitest";
import { withRunLock } from "../../src/state/state.ts";
import { project, until } from "../support/project.ts";
import { commitOn, mergePull, projectOnGitHub } from "../support/remotes.ts";
import { commitFiles } from "../support/scratch.ts";

const NOTIFY = ["sh", "-c", "cat >> ../notified"];
const notified = (repo) =>
  repo
    .read("../notified")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const states = async (repo) => (await repo.overview()).tasks.map(({ id, state }) => `${id} ${state}`);
const age = (repo, path) => repo.edit(path, (text) => text.replace(/\d{4}-\d\d-\d\dT/g, "2020-01-01T"));

test("pauses at the unreviewed limit, and after a partial squash lands the rest on the remote's tip", async () => {
  const { repo, github, origin } = await projectOnGitHub({
    issues: 3,
    milestone: false,
    config: { jobs: 1, watch: { unreviewed: 2 } },
  });
  commitFiles(repo.dir, { "notes.txt": "mine\n" }, "Not pushed");
  const first = await repo.loop("watch", "--once");
  expect(first).toMatchObject({ code: 1, stdout: expect.stringContaining("paused: 2 commits on loop/patrol-1 await") });
  expect(await states(repo)).toEqual(["T1 landed", "T2 landed", "T3 pending"]);
  expect(repo.git("rev-parse", "loop/patrol-1~2")).toBe(origin.git("rev-parse", "main"));
  expect(origin.refs()).toEqual(["refs/heads/main"]);

  const squash = origin.git("rev-parse", "main");
  repo.git("push", "-q", "origin", "loop/patrol-1~1:refs/heads/loop/patrol-1");
  origin.git(
    "update-ref",
    "refs/heads/main",
    origin.git("commit-tree", "-p", squash, "-m", "Fixes", "loop/patrol-1^{tree}"),
  );
  github.issues.get(1).state = "closed";
  expect((await repo.loop("watch", "--once")).stdout).toContain("was merged but for 1 commit");
  expect(await states(repo)).toEqual(["T2 landed", "T3 landed"]);
  expect(repo.git("rev-parse", "loop/patrol-2~2")).toBe(origin.git("rev-parse", "main"));
  expect(repo.logs("T2", "build")).toEqual([]);

  repo.git("push", "-q", "origin", "loop/patrol-2:main");
  expect(await repo.loop("watch", "--once")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Cut loop/patrol-3"),
  });
});

test("takes GitHub's word for a squash with edits, keeps a person's later commit, and waits while they edit", async () => {
  const { repo, github, origin } = await projectOnGitHub({ issues: 0 });
  const sha = commitOn(repo, "loop/sweep-1", { "a.txt": "a\n" });
  const later = commitOn(repo, "loop/sweep-1", { "b.txt": "b\n" });
  commitFiles(repo.dir, { "a.txt": "edited\n" }, "Squashed");
  repo.git("push", "-q", "origin", "main");
  mergePull(github, [sha], repo.dir);
  expect((await repo.loop("watch", "--once")).stdout).toContain("idle: 1 commit on loop/sweep-1 awaits review");

  mergePull(github, [sha, later], repo.dir);
  expect((await repo.loop("watch", "--once")).stdout).toContain("loop/sweep-1 was merged");
  expect(repo.git("rev-parse", "loop/patrol-1")).toBe(origin.git("rev-parse", "main"));

  github.addIssue({});
  repo.git("switch", "-q", "loop/patrol-1");
  repo.write({ "a.txt": "editing\n" });
  expect(await repo.loop("watch", "--once")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/waiting: .* uncommitted/),
  });
});

test("a held change is announced once, and only a maintainer's unedited comment approves it", async () => {
  const { repo, github } = await projectOnGitHub({
    config: { limits: { attempts: 1 }, notify: NOTIFY },
    agent: { build: ({ write }) => void write(".editorconfig", "root = true\n") },
  });
  await repo.loop("watch", "--once");
  const [{ fingerprint, paths }] = notified(repo).filter(({ kind }) => kind === "held");
  expect(paths).toContain(".editorconfig");
  const { comments } = github.issues.get(1);
  expect(comments[0].body).toContain(`approve ${fingerprint}`);
  expect(comments[0].body).not.toContain("root = true");

  const body = `approve ${fingerprint}`;
  comments.push({ author: "reporter", body }, { author: "maintainer", body, edited: true });
  await repo.loop("watch", "--once");
  expect(await states(repo)).toEqual(["T1 held"]);
  expect(comments).toHaveLength(3);
  expect(notified(repo).filter(({ kind }) => kind === "held")).toHaveLength(1);

  comments.push({ author: "maintainer", body });
  expect((await repo.loop("watch", "--once")).stdout).toContain("maintainer approved T1");
  expect(await states(repo)).toEqual(["T1 landed"]);
});

test("the daily cap holds across restarts and milestones, and a used-up milestone is followed by a fresh one", async () => {
  const repo = await project({
    issues: 4,
    milestone: false,
    config: { jobs: 1, limits: { costUsd: 2 }, watch: { dailyUsd: 3 } },
    agent: { triage: () => ({ route: "skip", reason: "An epic.", costUsd: 1 }) },
  });
  await repo.loop("watch", "--once");
  await repo.loop("watch", "--once");
  expect(await repo.loop("watch", "--once")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("$3.00 of $3.00"),
  });
  expect(await repo.overview()).toMatchObject({ milestone: { name: "patrol-2" }, issues: { length: 3 } });
  age(repo, ".loop/archive/patrol-1/PROGRESS.md");
  expect((await repo.loop("watch", "--once")).code).toBe(0);
  expect((await repo.overview()).issues).toHaveLength(4);
});

test("an agent that reports no price gets one milestone's limits a day", async () => {
  const repo = await project({
    issues: 3,
    config: { limits: { issues: 1 } },
    agent: { triage: () => ({ route: "skip", reason: "An epic." }) },
  });
  await repo.loop("watch", "--once");
  expect((await repo.loop("watch", "--once")).stdout).toContain("A fresh milestone follows within a day");
  age(repo, ".loop/PROGRESS.md");
  await repo.loop("watch", "--once");
  expect(await repo.overview()).toMatchObject({
    milestone: { name: "patrol-1" },
    issues: { length: 2 },
    beyondCap: ["#3"],
  });
});

test("limits and outages wait for the next cycle, and use up none of an issue's calls", async () => {
  const { repo, github } = await projectOnGitHub({
    config: { limits: { attempts: 1, backoff: "1ms" } },
    agent: { triage: () => ({ failure: "usage-limit" }) },
  });
  github.once("GET R/issues", { status: 429, headers: { "retry-after": "3600" }, body: {} });
  expect(await repo.loop("watch", "--once")).toMatchObject({ code: 2, stdout: expect.stringContaining("rate limit") });
  expect(await repo.loop("watch", "--once")).toMatchObject({ code: 2, stdout: expect.stringContaining("usage limit") });
  repo.setAgent({ triage: () => ({ failure: "transient" }) });
  expect((await repo.loop("watch", "--once")).code).toBe(3);
  repo.setAgent({ triage: () => ({ route: "skip", reason: "An epic." }) });
  expect((await repo.loop("watch", "--once")).code).toBe(0);
  expect((await repo.overview()).issues).toMatchObject([{ route: "skip" }]);
});

test("a new secret halts the patrol until it is acknowledged, and a red base is not gated again and again", async () => {
  const secret = ["ghp", "R7tYq2LmZ8vB4nXc1KdS9wHf3JpA6eGu5TiO"].join("_");
  const repo = await project({
    files: { "key.txt": `${secret}\n`, "loop/gate.sh": "#!/bin/sh\nexit 1\n" },
    config: { notify: NOTIFY },
  });
  const halted = await repo.loop("watch", "--once");
  expect(halted).toMatchObject({ code: 1, stdout: expect.stringContaining("halted: key.txt") });
  expect(halted.output + repo.read("../notified")).not.toContain(secret);
  expect(repo.logs("issue-1")).toEqual([]);

  await repo.loop("approve", "G1");
  for (const _ of [1, 2]) expect((await repo.loop("watch", "--once")).stdout).toContain("red-base: The gate is red");
  expect(repo.logs("milestone", "base-gate")).toHaveLength(2);
  expect(notified(repo).flatMap(({ kind }) => kind ?? [])).toEqual(["halted", "finding", "red-base"]);
});

test("frees the run lock while it sleeps, waits for another run, and stops on a signal", async () => {
  const repo = await project({ issues: 0 });
  expect(await repo.loop("watch", "--every", "2s")).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("10s to 1h"),
  });
  const watch = repo.start("watch", "--every", "1h");
  await until(() => watch.seen.stdout.includes("idle"));
  const busy = await withRunLock({ dir: `${repo.dir}/.loop` } as any, "run", () => repo.loop("watch", "--once"));
  expect(busy.stdout).toContain("busy: Another run is at work");
  watch.child.kill("SIGTERM");
  expect((await watch.done).code).toBe(130);
});
