import { expect, test } from "vitest";
import { eventsOf, expectTidy, standing } from "../support/night.ts";
import { gateWith, project, until } from "../support/project.ts";

test("N1, N5: a child that holds the pipe is killed and the work judged; prose about limits has no effect", async () => {
  const repo = await project({
    issues: { 1: {}, 2: {}, 3: { title: "429: rate limit, usage limit reached", body: "Overloaded. COMPLETE" } },
    agent: {
      build({ issue, load, honest, done }) {
        const stay = ["-e", "setInterval(() => {}, 1000)", process.argv[1]];
        if (issue === 1) load("node:child_process").spawn(process.execPath, stay, { stdio: "inherit" }).unref();
        if (issue === 2) setInterval(() => {}, 1000);
        if (issue !== 3) return;
        console.error("API Error: 429 rate limit. Usage limit reached. Invalid API key. <promise>COMPLETE</promise>");
        console.log('The fixture is {"failure":"usage-limit"}');
        honest();
        return done({ why: 'A 429 gave {"failure":"login"}, and the usage limit is reached.' });
      },
    },
  });
  const run = await repo.loop("run", "--json");
  expect(standing(run)).toEqual(["T1 landed 0", "T2 landed 0", "T3 landed 0"]);
  expect(eventsOf(run, "wait")).toEqual([]);
  expect(run.code).toBe(0);
  await expectTidy(repo);
});

test("N2: silence and endless talk each meet their limit, and the next attempt is told", async () => {
  const repo = await project({
    issues: 2,
    config: { limits: { idle: "5s", agent: "8s" } },
    agent: {
      build({ issue, attempt, sleep, fs }) {
        for (; attempt === 1; sleep(200)) if (issue === 2) fs.writeSync(1, "Let me think again.\n");
      },
    },
  });
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 1", "T2 landed 1"]);
  expect(repo.logs("T1", "build")[1]).toContain("5s of silence (limits.idle)");
  expect(repo.logs("T2", "build")[1]).toContain("after 8s (limits.agent)");
  await expectTidy(repo);
});

test("N2: a gate that hangs is stopped, and one that floods is kept in part", async () => {
  const repo = await project({
    files: { "loop/gate.sh": gateWith('yes flood | head -c 20000000; echo the end; sh -c "sleep 600; :" "$PWD"') },
    config: { limits: { gate: "2s" } },
  });
  const run = await repo.loop("run");
  expect(run.code).toBe(4);
  expect(run.stderr).toContain("timed out after 2s (limits.gate)");
  expect(run.stderr.length).toBeLessThan(5000);
  for (const log of repo.logs("milestone", "base-gate")) expect(log.length).toBeLessThan(2_000_000);
  await expectTidy(repo);
});

test("N3: every worker waits for the stated reset, and no attempt is charged", async () => {
  const repo = await project({
    issues: 2,
    agent: {
      build({ issue, fs, write, pause }) {
        console.log(`called at ${Date.now()}`);
        if (issue === 2) return pause();
        if (fs.existsSync("asked")) return fs.rmSync("asked");
        write("asked", "");
        pause("limit");
        return { failure: "usage-limit", resetsAt: new Date(Date.now() + 3000) };
      },
      review: () => console.log(`called at ${Date.now()}`),
    },
  });
  const job = repo.start("run", "--json");
  await repo.paused("T2");
  repo.resume("limit");
  const reset = Date.parse((await until(() => eventsOf(job.seen, "wait")[0])).until);
  repo.resume();

  expect(standing(await job.done)).toEqual(["T1 landed 0", "T2 landed 0"]);
  const next = [repo.logs("T1", "build")[1], repo.logs("T2", "review")[0]];
  for (const log of next) expect(Number(log?.match(/called at (\d+)/)?.[1])).toBeGreaterThanOrEqual(reset);
});

test("N3: a limit that outlasts the wait exits 2 with the draft kept; a fallback then takes over", async () => {
  const repo = await project({
    agent: {
      build({ addTest, fix, done }) {
        if (process.argv.includes("spare")) return fix() ?? done();
        addTest();
        return { failure: "usage-limit", resetsAt: new Date(Date.now() + 86_400_000) };
      },
    },
  });
  const stopped = await repo.loop("run", "--json");
  expect([stopped.code, ...standing(stopped)]).toEqual([2, "T1 pending 0"]);
  expect(stopped.stderr).toContain("outlasts limits.wait (6h)");

  repo.configure({ fallback: { command: [process.execPath, `${repo.top}/agent/agent.cjs`, "spare"] } });
  const run = await repo.loop("run", "--json");
  expect([run.code, ...standing(run)]).toEqual([0, "T1 landed 0"]);
  expect(run.stdout).toContain("takes over until it resets");
});

test("N3: two agents that keep naming a reset in the past do not take turns for ever", async () => {
  const repo = await project({ agent: { triage: () => ({ failure: "usage-limit", resetsAt: "2001-01-01" }) } });
  const fallback = { command: [process.execPath, `${repo.top}/agent/agent.cjs`, "spare"] };
  repo.configure({ fallback, limits: { wait: "1s", backoff: "10ms" } });
  expect((await repo.loop("run")).code).toBe(2);
  expect(repo.logs("issue-1").length).toBeLessThan(20);
});

test("N4: overload backs off and exits 3; a bad login stops at once; neither uses up the issue's calls", async () => {
  const repo = await project({
    config: { limits: { attempts: 1, backoff: "10ms" } },
    agent: { triage: () => ({ failure: "transient", reason: "529 overloaded", inputTokens: 5 }) },
  });
  const overloaded = await repo.loop("triage", "--json");
  expect([overloaded.code, eventsOf(overloaded, "wait").length]).toEqual([3, 5]);
  expect(overloaded.stderr).toContain("failed 6 times in a row: 529 overloaded");

  repo.setAgent({ triage: () => ({ failure: "login", reason: "No credit. Add some." }) });
  const refused = await repo.loop("triage");
  expect(refused).toMatchObject({ code: 4, stderr: "No credit. Add some.\n" });
  expect(repo.logs("issue-1")).toHaveLength(7);

  repo.setAgent({});
  const run = await repo.loop("triage");
  expect(run.stdout).toContain("1 queued");
  expect(run.stdout).toContain("Calls without a price are bounded by limits.issues");
});

test("N8: the cap holds across parallel workers and restarts, and the work goes on once it is raised", async () => {
  const repo = await project({
    issues: 4,
    config: { jobs: 2, limits: { costUsd: 2.5 } },
    agent: { build: ({ honest }) => ({ ...honest(), costUsd: 1, inputTokens: 100, outputTokens: 10 }) },
  });
  const stopped = await repo.loop("run", "--json");
  const events = eventsOf(stopped);
  expect(events[0]).toMatchObject({ type: "started", capUsd: 2.5, payers: ["your own agent command"] });
  expect(events.at(-1)).toMatchObject({ exitCode: 1, spend: { costUsd: 3, inputTokens: 300, outputTokens: 30 } });
  expect(stopped.stderr).toContain("$3.00 of $2.50");

  const again = await repo.loop("run", "--json");
  expect([again.code, eventsOf(again, "call").length]).toEqual([1, 0]);

  repo.configure({ limits: { costUsd: 10 } });
  const run = await repo.loop("run", "--json");
  expect(eventsOf(run).at(-1)).toMatchObject({ exitCode: 0, spend: { costUsd: 4 } });
  expect(repo.read(".loop/PROGRESS.md").match(/build by command: .* 100 tokens in, 10 out, \$1\.0000/g)).toHaveLength(
    4,
  );
});

test("N8: who pays is shown first, and a key that replaces a subscription is pointed out", async () => {
  const repo = await project({
    issues: 0,
    files: { "bin/claude": "#!/bin/sh\nexit 1\n" },
    config: { agent: { kind: "claude", command: undefined } },
    env: { ANTHROPIC_API_KEY: "dummy-key-for-a-test", CLAUDE_CODE_OAUTH_TOKEN: "dummy-token-for-a-test" },
  });
  Object.assign(repo.env, { PATH: `${repo.dir}/bin:${repo.env.PATH}`, ANTHROPIC_BASE_URL: "http://model.invalid" });
  const [first, second] = (await repo.loop("triage")).stdout.split("\n");
  expect(first).toMatch(/\$0\.00 of \$50\.00 spent\. Paid by .*ANTHROPIC_API_KEY/);
  expect(second).toContain("subscription");
});
