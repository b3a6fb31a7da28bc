import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { standing } from "../support/night.ts";
import { project } from "../support/project.ts";
import { commitFiles, scratchDir } from "../support/scratch.ts";

test("a new milestone archives the last, and carries an unfinished task with its draft, even through a kill", async () => {
  const repo = await project({
    issues: 2,
    config: { limits: { attempts: 1 } },
    agent: {
      build: ({ issue, addTest }) =>
        issue === 2 ? (addTest() ?? { outcome: "blocked", reason: "No.", costUsd: 1 }) : null,
    },
  });
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0", "T2 blocked 1"]);
  repo.edit(".loop/PLAN.md", (text) => `${text.replace("- Issue: #2", "$&\n- After: T1, T7")}\nMy note.\n`);
  const events = repo.read(".loop/logs/events.jsonl");

  // Killed before the new plan is written, and then after it.
  const PATH = repo.env.PATH;
  for (const step of ["update-ref --stdin", "update-ref refs/heads/loop/sweep-2"]) {
    const killer = `#!/bin/sh\ncase "$*" in *"${step}"*) kill -9 $PPID; exit 1;; esac\nPATH="${PATH}" exec git "$@"\n`;
    repo.env.PATH = `${scratchDir({ git: killer })}:${PATH}`;
    expect((await repo.loop("milestone", "sweep-2")).code).toBe(null);
    expect(repo.read(".loop/logs/events.jsonl")).toBe(events);
  }
  repo.env.PATH = PATH;
  const opened = await repo.loop("milestone", "sweep-2");
  expect(opened).toMatchObject({ code: 0, stdout: expect.stringContaining("Carried forward: T2.") });
  expect(repo.read(".loop/archive/sweep-1/logs/events.jsonl")).toBe(events);
  expect(repo.read(".loop/archive/sweep-1/PLAN.md")).toContain("State: landed");
  expect(repo.read(".loop/archive/sweep-1/PROGRESS.md")).toContain("$1.0000");
  expect(existsSync(join(repo.dir, ".loop/REPORT.md"))).toBe(false);
  expect(repo.read(".loop/PLAN.md")).toContain("My note.");

  repo.setAgent({ build: ({ fix, done }) => fix() ?? done() });
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T2 landed 0"]);
  expect(await repo.status()).toMatchObject({
    spend: { costUsd: 0 },
    issues: [{ route: "skip" }, { route: "queued" }],
  });
  expect((await repo.loop("milestone", "sweep-3")).stdout).toContain("loop/sweep-2 has 1 commit that main lacks");
});

test("a used or impossible name is refused, and a branch behind its remote is noticed", async () => {
  const repo = await project();
  for (const [name, advice] of [
    ["Sweep-1", "such as sweep-2"],
    ["../up", "cannot name a branch"],
    ["a.lock", "cannot name a branch"],
  ]) {
    expect(await repo.loop("milestone", name)).toMatchObject({ code: 4, stderr: expect.stringContaining(advice) });
  }
  repo.git("update-ref", "refs/remotes/origin/main", commitFiles(repo.dir, { "README.md": "Newer.\n" }));
  repo.git("reset", "-q", "--hard", "HEAD~");
  expect((await repo.loop("milestone", "sweep-2")).stdout).toContain("main is 1 commit behind its remote");

  repo.git("merge", "-q", "origin/main");
  await repo.loop("triage");
  expect(repo.git("rev-parse", "loop/sweep-2")).toBe(repo.git("rev-parse", "main"));
});

test("N11: a milestone renamed or deleted by hand loses no history", async () => {
  const repo = await project();
  await repo.loop("triage");
  const history = repo.read(".loop/PROGRESS.md");
  repo.edit(".loop/PLAN.md", (text) => text.replace("sweep-1", "Sweep-1"));
  const run = await repo.loop("run");
  expect([run.code, run.stderr]).toEqual([4, expect.stringMatching(/PLAN\.md names .*"Sweep-1".*"sweep-1"/)]);
  expect(repo.git("branch", "--list", "loop/*").trim()).toBe("loop/sweep-1");

  rmSync(join(repo.dir, ".loop/PLAN.md"));
  expect((await repo.loop("milestone", "sweep-2")).code).toBe(0);
  expect(repo.read(".loop/archive/sweep-1/PROGRESS.md")).toBe(history);
});
