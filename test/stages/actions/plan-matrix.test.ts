import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spendOf } from "../../../src/state/progress.ts";
import { stateIn } from "../../../src/state/state.ts";
import { fakeGitHub } from "../../support/fake-github.ts";
import { project } from "../../support/project.ts";
import { scratchDir } from "../../support/scratch.ts";
import { addTask } from "./support.ts";

test("accounts for a cancelled run, and respects what maintainers did on the tracker", async () => {
  const issues = [{}, { state: "closed" }, { labels: ["loop:queued"] }, { labels: ["loop:needs-info"] }];
  const github = await fakeGitHub({ issues });
  const [temp, previous] = [scratchDir(), scratchDir()];
  const runner = { GITHUB_RUN_ID: "2", GITHUB_RUN_NUMBER: "2", GITHUB_REPOSITORY: "owner/project" };
  const env = { ...github.env, ...runner, GITHUB_OUTPUT: join(temp, "output") };
  const repo = await project({ milestone: false, env, config: { tracker: github.settings } });
  const last = stateIn(previous);
  last.plan.setHead({ name: "actions-1", base: repo.git("rev-parse", "main") });
  last.progress.setHead({ milestone: "actions-1" });
  addTask(last, 1, { allowanceCents: 300 });
  addTask(last, 2, { state: "held" });
  last.triage.put("#3", { route: "moderator", label: "posted" });

  const { code, output } = await repo.loop("actions", "plan", previous, "--out", join(temp, "out"));
  expect(code, output).toBe(0);
  expect(readFileSync(env.GITHUB_OUTPUT, "utf8")).toBe('tasks=["T1"]\n');
  const next = stateIn(join(temp, "out"));
  expect(next.plan.get("T2")).toMatchObject({ state: "dropped", reasons: ["Issue #2 was closed."] });
  expect(next.triage.get("#4")!.route).toBe("needs-info");
  expect(spendOf(next.progress.all())).toMatchObject({ calls: 1, costUsd: 3 });
  expect(github.writes()).toEqual([]);
});
