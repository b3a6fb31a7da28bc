import { expect, test } from "vitest";
import { project, startLoop } from "../support/project.ts";
import { gitRepo, scratchDir } from "../support/scratch.ts";

test("passes a sound set-up without calling an agent", async () => {
  const repo = await project({ milestone: false });
  const { ok, checks } = JSON.parse((await repo.loop("doctor", "--json")).stdout);
  expect(ok).toBe(true);
  expect(checks.map((check) => check.name)).toEqual(expect.arrayContaining(["git", "tracker", "sandbox", "gate"]));
  expect(checks.at(-1)).toEqual({ name: "test.sh", status: "ok", detail: "passes test/double.test.js" });
  expect(repo.logs("issue-1")).toEqual([]);

  repo.write({ "loop/test.sh": "echo No such flag; exit 1" });
  expect((await repo.loop("doctor")).stdout).toMatch(/warning +test.sh: .*double.test.js.*No such flag.*delete it/s);
});

test("before init, asks for that alone", async () => {
  const { code, stdout } = await startLoop(["doctor"], gitRepo({ "a.js": "" }), { PATH: process.env.PATH }).done;
  expect([code, stdout.match(/^(ok|warning|failed) /gm)]).toEqual([4, ["failed "]]);
  expect(stdout).toContain("maintainer-loop init");
});

test("gives the remedy for each failure", async () => {
  const repo = await project({
    milestone: false,
    config: { agent: { command: ["no-such-agent"] }, tracker: { kind: "github" } },
  });
  repo.git("config", "user.name", "");
  const run = await repo.loop("doctor");
  expect(run.code).toBe(4);
  expect(run.stdout).toMatch(/failed +git:[\s\S]*git config user.name[\s\S]*failed +tracker[\s\S]*no-such-agent/);

  repo.configure({ jbos: 2 });
  expect((await repo.loop("doctor")).stdout).toMatch(/config.yaml:\d+: unknown key "jbos"[\s\S]*Did you mean "jobs"/);
});

test("says so outside a repository", async () => {
  const run = await startLoop(["doctor"], scratchDir(), { PATH: process.env.PATH }).done;
  expect(run).toMatchObject({ code: 4, stdout: expect.stringContaining("not in a git checkout") });
});
