import { expect, test } from "vitest";
import { project, until } from "../support/project.ts";

test("follows a run from outside, ends with it, and never shows the quarantine", async () => {
  const repo = await project({
    issues: 2,
    agent: {
      triage({ issue }) {
        if (issue === 1) return undefined;
        console.log("Reading SUSPECT words");
        return { route: "moderator", category: "security-report", reason: "SUSPECT details" };
      },
      build({ fs, pause }) {
        fs.writeSync(1, "Edit src/m1.js \x1b]0;owned\x07\n");
        pause();
      },
    },
  });
  const run = repo.start("run", "--json");
  await repo.paused("T1");
  const follower = repo.start("logs", "#1", "--follow");
  await until(() => follower.seen.stdout.includes("» paused for go"));
  repo.resume();

  const { code, stdout } = await follower.done;
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /#1 +queued.*T1 +build +attempt 1.*» Edit src\/m1.js <U\+001B>.*without the fix: failed.*│ AssertionError.*T1 +landed/s,
  );
  expect(stdout.match(/» paused/g)).toHaveLength(1);
  for (const absent of ["\x1b", "#2"]) expect(stdout).not.toContain(absent);
  expect((await run.done).stdout).not.toContain("SUSPECT");

  repo.edit(".loop/logs/events.jsonl", (text) => `${text}{"at":"20`);
  const [all, suspect, unknown, malformed] = await Promise.all(
    [[], ["2", "--json"], ["t9"], ["../quarantine"]].map((args) => repo.loop("logs", ...args)),
  );
  expect(all.stdout).toMatch(/^\d\d:\d\d:\d\d Triage of 2 issues$.*#2 +moderator.*The judge passed it/ms);
  expect(JSON.parse(suspect.stdout.trim().split("\n").at(-1))).toMatchObject({ type: "routed", id: "#2" });
  expect(repo.logs("issue-2").join()).toContain("SUSPECT");
  expect(all.output + suspect.output).not.toContain("SUSPECT");
  expect(unknown).toMatchObject({ code: 4, stderr: expect.stringContaining("has no T9") });
  expect(malformed).toMatchObject({ code: 4, stderr: expect.stringContaining("is not a task or an issue") });
});
