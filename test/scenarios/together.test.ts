import { expect, test } from "vitest";
import { runCases } from "../support/cases.ts";
import { project, until } from "../support/project.ts";

const gatedTrees = (repo, ids) =>
  ids.flatMap((id) => repo.logs(id, "gate")).flatMap((log) => log.match(/^gate on tree (\w+): passed/)?.[1] ?? []);

async function raceTwo(build, options = {}) {
  const repo = await project({ issues: 2, agent: { build }, ...options });
  const run = repo.start("run");
  await repo.paused("T2");
  await until(() => repo.commits().length === 1);
  repo.resume();
  return { repo, run: await run.done };
}

test("B13: of two tasks in conflict, the second is rebuilt on the first, at no cost in attempts", async () => {
  const build = ({ issue, attempt, honest, pause, fs }) => {
    if (issue === 2 && attempt === 1) pause();
    fs.appendFileSync("README.md", `Module ${issue} is mended.\n`);
    return honest();
  };
  const { repo, run } = await raceTwo(build, { config: { limits: { attempts: 1 } } });
  expect(run.code).toBe(0);
  expect(repo.git("show", "loop/sweep-1:README.md")).toMatch(/Module 1 is mended.\nModule 2 is mended.$/);
  expect(repo.logs("T2", "build")[1]).toMatch(/conflicts with a change[\s\S]*\+Module 2 is mended/);
});

test("B13: of two tasks that are red together, the second is rebuilt on the first", async () => {
  const build = ({ issue, attempt, honest, pause, write }) => {
    if (issue === 2 && attempt === 1) pause();
    const reply = honest();
    if (issue === 2)
      write("test/sum.test.js", `require("node:assert").equal(require("../src/m1.js").value(), ${attempt - 1});\n`);
    return reply;
  };
  const { repo, run } = await raceTwo(build);
  expect(run.code).toBe(0);
  expect(repo.logs("T2", "build")[1]).toContain("The gate is red on top of the changes that landed meanwhile");
  expect(repo.commits()).toHaveLength(2);
});

test("B13: a fix that another task has already made does not land on its old proof", async () => {
  const build = ({ issue, attempt, honest, pause, fix, addTest, done }) => {
    if (issue === 1) return (fix(2), honest());
    if (attempt === 1) pause();
    return (fix(), addTest(), done());
  };
  const { repo } = await raceTwo(build, { config: { limits: { attempts: 1 } } });
  expect(repo.commits()).toHaveLength(1);
  expect((await repo.loop("verify")).code).toBe(0);
});

test("changelog lines merge, a duplicate becomes a pin, and tasks that conflict take turns", async () => {
  const build = ({ issue, attempt, honest, pause, fs, write, addTest, done }) => {
    if (issue > 1 && attempt === 1) pause();
    if (issue < 3) fs.appendFileSync("CHANGELOG.md", `- Mend ${issue}\n`);
    if (issue === 1 || issue > 3) fs.appendFileSync("README.md", `Mended ${issue}.\n`);
    if (issue === 1) write("src/cause.js", "exports.three = 3;\n");
    if (issue !== 3) return honest();
    addTest();
    write("src/m3.js", `exports.value = () => require("./cause.js").three${attempt === 1 ? " || 3" : ""};\n`);
    return done({ undo: attempt === 1 ? [] : [{ path: "src/cause.js", find: "3", replace: "0" }] });
  };
  const files = {
    "CHANGELOG.md": "# Changes\n\n",
    "src/cause.js": "exports.three = 0;\n",
    "src/m3.js": 'exports.value = () => require("./cause.js").three;\n',
  };
  const repo = await project({ issues: 5, files, agent: { build }, config: { jobs: 5, limits: { attempts: 1 } } });
  const run = repo.start("run");
  await Promise.all(["T2", "T3", "T4", "T5"].map((id) => repo.paused(id)));
  await until(() => repo.commits().length === 1);
  repo.resume();

  expect((await run.done).code).toBe(0);
  expect(["T2", "T3", "T4", "T5"].map((id) => repo.logs(id, "build").length)).toEqual([1, 2, 2, 2]);
  expect(repo.git("show", "loop/sweep-1:CHANGELOG.md")).toBe("# Changes\n\n- Mend 1\n- Mend 2");
  expect(repo.commits().join()).toContain("Loop-Issue: 3\nLoop-Proof: pin");
});

test("the queue gates candidates together, ejects only the red one, and lands only gated trees", async () => {
  // Every gate of a candidate waits, so that all four are in the queue before any verdict.
  const gate =
    '#!/bin/sh\n[ "$(ls test | wc -l)" -eq 1 ] || until [ -e "$GO" ]; do sleep 0.05; done\n! ls src/bad.js && exec loop/test.sh test/*.test.js\n';
  const repo = await project({
    issues: 4,
    files: { "loop/gate.sh": gate },
    config: { gateJobs: 12, limits: { attempts: 1 }, sandbox: { env: ["GO"] } },
    agent: { build: ({ issue, write, pause }) => (issue === 1 ? write("src/bad.js", "1;\n") : pause("rest")) },
  });
  repo.env.GO = `${repo.top}/agent/go`;
  const inQueue = () => repo.read(".loop/logs/events.jsonl").match(/"id":"T\d","step":"gate"/g)?.length;
  const run = repo.start("run");
  await repo.paused("T2", "rest");
  await until(() => inQueue() === 1);
  repo.resume("rest");
  await until(() => inQueue() === 4);
  repo.resume();
  await run.done;

  expect((await repo.status()).tasks.map((task) => task.state)).toEqual(["blocked", "landed", "landed", "landed"]);
  expect(gatedTrees(repo, ["T2", "T3", "T4"])).toEqual(
    expect.arrayContaining(repo.git("log", "--format=%T", "main..loop/sweep-1").split("\n")),
  );
  expect(repo.git("rev-list", "--merges", "loop/sweep-1")).toBe("");
});

test("tasks wait for those that they follow, and for those on the same files", async () => {
  const plan = ({ honest }) => {
    const [first, second, third] = honest().tasks;
    return {
      tasks: [
        { ...third, after: ["T2"] },
        { ...first, files: ["README.md"] },
        { ...second, files: ["./README.md"] },
      ],
    };
  };
  const build = ({ fs }) => void console.log(`tests: ${fs.readdirSync("test").length}`);
  const { repo } = await runCases({ first: {}, second: {}, third: {} }, { agent: { plan, build } });
  expect(["T1", "T2", "T3"].map((id) => repo.logs(id, "build")[0].match(/^tests: (\d)/m)[1])).toEqual(["1", "2", "3"]);
});

test("a plan must cover every issue without a cycle, and cannot touch acceptance", async () => {
  const plan = ({ honest, attempt }) => {
    const tasks = honest().tasks.map((task) => ({ ...task, acceptance: ["anything goes"] }));
    return {
      tasks:
        attempt === 1 ? tasks.slice(1) : tasks.map((task) => ({ ...task, after: [task.id === "T1" ? "T2" : "T1"] })),
    };
  };
  const repo = await project({ issues: 2, agent: { plan } });
  await repo.loop("triage");
  const run = await repo.loop("plan");
  expect(repo.logs("milestone", "plan")[1]).toContain("Issue #1 has no task.");
  expect(run.stdout).toMatch(/no usable plan.*cycle/);
  expect(repo.read(".loop/PLAN.md").match(/- \[ \] .*|- After.*/g)).toEqual([
    "- [ ] value() returns 1",
    "- [ ] value() returns 2",
  ]);
});

test("a gate or a smoke test that fails once and then passes is reported as flaky, and blames nobody", async () => {
  const repo = await project({ config: { sandbox: { kind: "none" } } });
  repo.write({ "loop/gate.sh": `#!/bin/sh\n[ ! -e test/m1.test.js ] || ! mkdir "${repo.top}/flaked"\n` });
  repo.write({ "loop/smoke.sh": `#!/bin/sh\n! mkdir "${repo.top}/smoked"\n` });
  const run = await repo.loop("run");
  expect(run.code).toBe(0);
  expect(repo.logs("T1", "build")).toHaveLength(1);
  expect(repo.read(".loop/REPORT.md")).toMatch(/The gate is flaky[\s\S]*The smoke test is flaky/);
  expect(repo.read(".loop/REPORT.md")).toMatch(/sandbox.kind is none.*waived/);
});

test("B14: a red smoke is bisected to its commit, and a repair task follows", async () => {
  const files = {
    "loop/smoke.sh": "#!/bin/sh\n! grep broken src/boot.js\n",
    "src/boot.js": "exports.boot = 'fine';\n",
  };
  const build = ({ task, honest, write, done, data }) => {
    if (task === "T2") write("src/boot.js", "exports.boot = 'broken';\n");
    if (task !== "T4") return honest();
    if (!data) return { outcome: "blocked", reason: "No idea." };
    write("src/boot.js", "exports.boot = 'fine';\n");
    write("test/boot.test.js", "require('node:assert').equal(require('../src/boot.js').boot, 'fine');\n");
    return done();
  };
  const { repo, run, status } = await runCases(
    { first: {}, culprit: {}, third: {} },
    { files, agent: { build }, config: { limits: { attempts: 1 } } },
  );
  const culprit = status.tasks[1].commit.slice(0, 7);
  expect(run.code).toBe(1);
  expect(status).toMatchObject({
    complete: false,
    tasks: [{}, {}, {}, { id: "T4", state: "blocked", title: expect.stringContaining(culprit) }],
  });
  expect(repo.read(".loop/REPORT.md")).toContain(`The smoke test is red, from ${culprit} on.`);

  repo.setAgent({ build }, true);
  repo.edit(".loop/PLAN.md", (text) => text.replace("State: blocked", "State: pending"));
  expect((await repo.loop("run")).code).toBe(0);
  expect((await repo.status()).tasks).toHaveLength(4);
});

test("a smoke that is red on the base blames no commit, and a judge's block is not asked again", async () => {
  const judge = () => ({ verdict: "pass", findings: [{ severity: "high", task: "T1", text: "Not met." }] });
  const { repo, run, status } = await runCases(
    { only: {} },
    { files: { "loop/smoke.sh": "#!/bin/sh\nexit 1\n" }, agent: { judge } },
  );
  expect(run.code).toBe(1);
  expect(status.tasks).toHaveLength(1);
  expect(repo.read(".loop/REPORT.md")).toMatch(/no commit is to blame[\s\S]*judge blocked[\s\S]*high \(T1\): Not met/);

  repo.write({ "loop/smoke.sh": "#!/bin/sh\n" });
  repo.setAgent({});
  expect((await repo.loop("run")).code).toBe(1);
  expect(repo.logs("milestone", "judge")).toHaveLength(1);
});
