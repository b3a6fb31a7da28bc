import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventsOf, expectTidy, standing, startJob } from "../support/night.ts";
import { gateWith, project, until } from "../support/project.ts";

// KILL_MILESTONES asks for more milestones. A failure names its seed, though timing differs from run to run.
const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.KILL_MILESTONES ?? 1) }, (_, at) => FIRST_SEED + at);
const KILLS = 50;
const [FIXED, ASKED] = [[1, 2], 3];

const at = (type, more = {}) => ({ type, ...more });
const step = (name) => at("step", { step: name });
const call = (role) => at("call", { call: { role } });
/** No event: a builder has written half of its work. */
const DRAFTED = at("drafted");
/** In the order of a milestone. Each run is killed at the first of these that it reaches, from its turn on. */
const POINTS = [
  ...[step("set-up"), step("triage"), at("routed"), step("plan"), call("plan")],
  ...[step("build"), DRAFTED, call("build"), step("proof"), step("review")],
  ...[call("review"), at("step", { step: "gate", id: /^T/ }), at("settled")],
  ...[at("stage", { stage: "close-out" }), step("judge"), call("judge"), at("closed-out"), at("ended")],
];

/** A step outlasts the longest delay, so a kill that is meant for the one before it cannot come after it. */
const slowly = ({ sleep }) => void sleep(300);

function matches(event, point) {
  return Object.entries<any>(point).every(([key, value]) => {
    if (value instanceof RegExp) return value.test(event[key]);
    return typeof value === "object" ? matches(event[key] ?? {}, value) : event[key] === value;
  });
}

async function killAt(repo, points, delay) {
  const drafts = () => ["T1", "T2"].flatMap((id) => repo.logs(id, "build")).filter((log) => /^drafted$/m.test(log));
  const earlier = drafts().length;
  const job = startJob(repo);
  const firstReached = () => eventsOf(job.seen).find((event) => points.some((point) => matches(event, point)));
  let reached: any;
  if (points[0] === DRAFTED) {
    await until(() => drafts().length > earlier || firstReached());
    reached = drafts().length > earlier ? DRAFTED : firstReached();
  }
  while (!reached && job.child.stdout.readable) {
    await Promise.race([once(job.child.stdout, "data"), job.done]);
    reached = firstReached();
  }
  if (delay > 0) await sleep(delay);
  job.child.kill("SIGKILL");
  const { code, stderr } = await job.done;
  expect([code ?? 0, stderr]).toEqual([0, ""]);
  return code === null ? (reached.step ?? reached.type) : undefined;
}

test.each(SEEDS)(
  "N6: SIGKILL at 50 points loses nothing and repeats nothing (seed %i)",
  { timeout: 600_000 },
  async (seed) => {
    const repo = await project({
      issues: 3,
      config: { jobs: seed % 2 ? 4 : 1 },
      files: {
        "loop/setup.sh": "#!/bin/sh\nmkdir node_modules && touch node_modules/ready\n",
        "loop/gate.sh": gateWith("sleep 0.3"),
      },
      agent: {
        triage: { [ASKED]: () => ({ route: "needs-info", question: "Which input gives 0?" }) },
        plan: slowly,
        review: slowly,
        judge: slowly,
        build({ fs, addTest, sleep }) {
          if (fs.existsSync(`test/m${process.env.LOOP_ISSUE}.test.js`)) return;
          addTest();
          fs.writeSync(1, "drafted\n");
          sleep(1000);
        },
      },
    });
    const delays = fc.sample(fc.noBias(fc.nat(60)), { seed, numRuns: 2 * KILLS });
    const killed: string[] = [];
    for (let turn = 0; killed.length < KILLS; turn++) {
      // A point is met at once, then after a seeded delay, and then the run that recovers from it is killed too.
      const points = POINTS.slice(Math.floor(turn / 3));
      const isRecovery = turn % 3 === 2 || points.length === 0;
      const where = await killAt(repo, isRecovery ? [at("started")] : points, turn % 3 && (delays[turn] ?? 0));
      if (where) killed.push(where);
    }
    if (process.env.KILL_MILESTONES) console.log(killed.join(" "));
    expect(killed).toEqual(expect.arrayContaining(["triage", "plan", "build", "proof", "review", "gate", "judge"]));

    const run = await repo.loop("run", "--json");
    expect([run.code, ...standing(run)]).toEqual([0, "T1 landed 0", "T2 landed 0"]);
    expect(
      repo
        .commits()
        .map((message) => Number(message.match(/Loop-Issue: (\d+)/)?.[1]))
        .sort(),
    ).toEqual(FIXED);
    expect(repo.read(`.loop/issues/${ASKED}.md`).match(/Which input gives 0/g)).toHaveLength(1);
    for (const number of FIXED) expect(repo.read(`.loop/issues/${number}.md`).match(/loop:queued/g)).toHaveLength(1);
    expect(repo.read(".loop/PROGRESS.md")).toContain("Adopted the draft");
    expect(repo.git("for-each-ref", "refs/loop/")).toBe("");
    await expectTidy(repo);
    for (const commit of repo.git("rev-list", "main..loop/sweep-1").split("\n")) {
      repo.git("switch", "-q", "--detach", commit);
      execFileSync("loop/gate.sh", { cwd: repo.dir });
    }
  },
);
