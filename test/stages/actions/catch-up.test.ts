import { expect, test } from "vitest";
import { catchUp } from "../../../src/stages/actions/catch-up.ts";
import { connectGitHub } from "../../../src/trackers/github/connect.ts";
import { fakeGitHub } from "../../support/fake-github.ts";
import { useGitHubEnv } from "../../support/fake-github-env.ts";
import { mergePull } from "../../support/remotes.ts";
import { commitFiles, git, gitRepo } from "../../support/scratch.ts";
import { addTask, commitFix, openWithOwnCache } from "./support.ts";

/** T1 to T3 have landed and T4 is held. The maintainer's version, on `theirs`, lacks T1 and has not seen T3. */
async function afterARun() {
  const github = await fakeGitHub();
  useGitHubEnv(github.env);
  const dir = gitRepo({ ".gitignore": ".loop\n" });
  const project = await openWithOwnCache(dir);
  const { state } = project;
  state.plan.setHead({ name: "actions-1", base: git(dir, "rev-parse", "main") });
  git(dir, "switch", "-qc", "loop/actions-1");
  for (const n of [1, 2, 3]) addTask(state, n, { state: "landed", commit: commitFix(dir, n) });
  addTask(state, 4, { state: "held" });
  git(dir, "switch", "-qc", "theirs", "main");
  const theirs = [commitFix(dir, 2), commitFix(dir, 4)];
  return {
    ...{ github, dir, state, theirs, third: state.plan.get("T3")!.commit },
    tasks: () => Object.fromEntries(state.plan.all().map(({ id, issue, state }) => [id, `#${issue} ${state}`])),
    async nextRun() {
      git(dir, "switch", "-q", "main");
      await catchUp(project, await connectGitHub(github.settings as any, dir), "2");
    },
  };
}

test("follows the branch that a maintainer pushed, and renumbers a task whose id they used", async () => {
  const { dir, state, third, tasks, nextRun } = await afterARun();
  addTask(state, 5);
  addTask(state, 6, { after: ["T5"] });
  const pushed = commitFix(dir, 50, { task: "T5" });
  git(dir, "update-ref", "refs/remotes/origin/loop/actions-1", pushed);
  await nextRun();
  expect(git(dir, "rev-parse", "loop/actions-1")).toBe(pushed);
  expect(tasks()).toEqual({
    T1: "#1 dropped",
    T2: "#2 landed",
    T3: "#3 pending",
    T4: "#4 landed",
    T6: "#6 pending",
    T7: "#5 pending",
  });
  expect([state.plan.get("T3")!.candidate, state.plan.get("T6")!.after]).toEqual([third, ["T7"]]);
  expect(state.triage.get("#50")).toMatchObject({ route: "skip" });
});

test.each(["rebased", "squashed without trailers"])(
  "opens a new milestone once the last was merged: %s",
  async (how) => {
    const { github, dir, state, theirs, third, tasks, nextRun } = await afterARun();
    git(dir, "switch", "-q", "main");
    if (how === "rebased") git(dir, "merge", "-q", "theirs");
    else {
      commitFiles(dir, {}, "Fix two issues (#9)");
      mergePull(github, theirs, dir);
    }
    await nextRun();
    expect(state.plan.head()).toMatchObject({ name: "actions-2", base: git(dir, "rev-parse", "main") });
    expect(tasks()).toEqual({ T3: "#3 pending" });
    expect([state.plan.get("T3")!.candidate, git(dir, "rev-parse", "refs/loop/actions-2/T3")]).toEqual([third, third]);
    expect(state.triage.all().map(({ route, reason }) => reason.slice(0, 16) || route)).toEqual([
      "A maintainer too",
      "Already fixed by",
      "queued",
      "Already fixed by",
    ]);
  },
);

test("sees a squash that has neither trailers nor a pull request", async () => {
  const { dir, state, tasks, nextRun } = await afterARun();
  git(dir, "switch", "-q", "main");
  git(dir, "merge", "-q", "--squash", "loop/actions-1~1");
  git(dir, "commit", "-qm", "Fix two issues");
  await nextRun();
  expect([state.plan.head()!.name, tasks()]).toEqual(["actions-2", { T3: "#3 pending", T4: "#4 held" }]);
});

test.each([
  ["after this run's checkout", "main"],
  ["into another branch", "release"],
])("a pull request that was merged %s does not end the milestone", async (_, base) => {
  const { github, dir, state, theirs, nextRun } = await afterARun();
  git(dir, "switch", "-q", "main");
  if (base !== "main") commitFiles(dir, { other: "" });
  mergePull(github, theirs, dir, base);
  await nextRun();
  expect(state.plan.head()!.name).toBe("actions-1");
});
