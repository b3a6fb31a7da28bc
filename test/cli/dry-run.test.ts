import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordCall } from "../../src/state/progress.ts";
import { openState } from "../../src/state/state.ts";
import { project } from "../support/project.ts";

const snapshot = (dir) =>
  readdirSync(dir, { recursive: true }).map((path) => [path, statSync(join(dir, path)).mtimeMs]);

test("shows what a run would take and cost, with no milestone and no agent, and writes nothing", async () => {
  const repo = await project({
    milestone: false,
    issues: { 1: {}, 2: { labels: ["loop:needs-info"] }, 3: { labels: ["bug"] }, 4: {} },
    config: { agent: { kind: "claude", command: undefined }, limits: { issues: 2, costUsd: 10 } },
  });
  const before = snapshot(repo.top);
  const first = await repo.loop("run", "--dry-run");
  expect(snapshot(repo.top)).toEqual(before);
  expect(first.code).toBe(0);
  expect(first.stdout).toMatch(/no milestone open.*Triage +2 issues: #3, #1\n.*#2 needs-info.*later +1 issue: #4\n/s);
  expect(first.stdout).toMatch(/8 agent calls if all passes at once, and 24 if.*at most \$10\.00/s);

  await repo.loop("milestone", "sweep-1");
  const { plan, progress } = openState(repo.dir);
  plan.put("T1", { title: "Tidy up", state: "pending", attempts: 2 });
  plan.put("T2", { title: "Wait", state: "held" });
  recordCall(progress, "T1", {
    at: "2027-01-01T00:00:00Z",
    role: "build",
    agent: "claude",
    seconds: 1,
    inputTokens: 1,
    outputTokens: 1,
    costUsd: 2.5,
  });
  repo.configure({ roles: { review: { kind: "codex" } } });
  expect(JSON.parse((await repo.loop("run", "--dry-run", "--json")).stdout)).toMatchObject({
    branch: "loop/sweep-1",
    build: [{ id: "T1", title: "Tidy up" }],
    calls: { firstTry: 10, everyAttempt: 26 },
    mostUsd: 7.5,
    unpriced: [{ kind: "codex", always: true }],
  });
});
