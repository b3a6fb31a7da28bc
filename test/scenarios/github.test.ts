import { expect, test } from "vitest";
import { fakeGitHub } from "../support/fake-github.ts";
import { project } from "../support/project.ts";

const onGitHub = (github, { config = {}, write = true, ...options }: any) =>
  project({ ...options, env: github.env, config: { ...config, tracker: { ...github.settings, write } } });
const writes = (github) => github.requests.filter((request) => request.method !== "GET");

test("R17, R9: every page is seen, bugs come first, and the rest beyond the cap is reported", async () => {
  const bugs = [240, 120, 7];
  const issues = Array.from({ length: 250 }, (_, at) => ({
    number: at + 1,
    labels: bugs.includes(at + 1) ? ["bug"] : [],
  }));
  const pulls = Array.from({ length: 60 }, (_, at) => ({ number: 251 + at, body: at === 0 ? "Fixes #2" : "" }));
  const github = await fakeGitHub({ issues, pulls });
  const repo = await onGitHub(github, {
    issues: 0,
    config: { jobs: 1, limits: { issues: 5 } },
    agent: { triage: () => ({ route: "skip", reason: "Intended." }) },
  });

  const run = await repo.loop("run");
  const status = await repo.status();
  expect(run.stdout.match(/#\d+(?= +skip +Intended)/g)).toEqual(["#7", "#120", "#240", "#1", "#3"]);
  expect(run.stdout).toContain("244 more issues");
  expect(status.issues[1]).toMatchObject({ number: 2, route: "skip", reason: expect.stringContaining("#251") });
  expect([...status.issues.map((issue) => issue.number), ...status.beyondCap].sort((a, b) => a - b)).toEqual(
    issues.map((issue) => issue.number),
  );

  await repo.loop("run");
  expect((await repo.status()).spend.calls).toBe(5);
});

test("labels and the question stay drafts until the user agrees, and are then posted once", async () => {
  const github = await fakeGitHub({ issues: [{}, {}] });
  const triage = ({ issue }) => (issue === 2 ? { route: "needs-info", question: "Which input?" } : undefined);
  const repo = await onGitHub(github, { write: false, agent: { triage } });

  expect((await repo.loop("run")).code).toBe(0);
  expect(repo.commits()).toHaveLength(1);
  expect(writes(github)).toEqual([]);
  expect(repo.read(".loop/TRIAGE.md")).toContain("- Question post: draft");

  repo.configure({ tracker: github.settings });
  await repo.loop("triage");
  await repo.loop("triage");
  expect(github.issues.get(1).labels).toEqual(["loop:queued"]);
  expect(github.issues.get(2)).toMatchObject({
    labels: ["loop:needs-info"],
    comments: [{ body: expect.stringContaining("Which input?") }],
  });
  expect((await repo.status()).spend.calls).toBe(6);
});

test("`labels` creates the three labels, and is safe to repeat", async () => {
  const github = await fakeGitHub();
  const repo = await onGitHub(github, { write: false, milestone: false });
  expect((await repo.loop("labels")).stdout.match(/created/g)).toHaveLength(3);
  expect((await repo.loop("labels")).stdout).not.toContain("created");
  expect(github.labels.map((label) => label.name).sort()).toEqual([
    "loop:needs-info",
    "loop:needs-moderator-action",
    "loop:queued",
  ]);
});
