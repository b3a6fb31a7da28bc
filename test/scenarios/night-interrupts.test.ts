import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { expectTidy, standing, startJob } from "../support/night.ts";
import { CLI, project, until } from "../support/project.ts";
import { missingSandbox, testUnless } from "../support/sandbox.ts";
import { scratchDir } from "../support/scratch.ts";

/** Adds a line to its draft and waits; a builder that finds `data` lines there finishes. */
const drafting = {
  build({ fs, pause, data }) {
    const drafts = fs.existsSync("src/notes.txt") ? fs.readFileSync("src/notes.txt", "utf8").length : 0;
    if (drafts === data) return;
    fs.appendFileSync("src/notes.txt", "x");
    pause(`draft-${drafts}`);
  },
};

test("N6, N7: Ctrl-C, SIGTERM, SIGHUP and SIGKILL each keep the draft; a second run is refused meanwhile", async () => {
  const repo = await project({ agent: drafting, data: 4 });
  for (const [at, signal] of ["SIGINT", "SIGTERM", "SIGHUP"].entries()) {
    const job = startJob(repo);
    await repo.paused("T1", `draft-${at}`);
    // A closed terminal takes no more output.
    if (signal === "SIGHUP") for (const stream of [job.child.stdout, job.child.stderr]) stream.destroy();
    job.press(signal);
    const { code, stderr } = await job.done;
    expect(code).toBe(130);
    if (signal !== "SIGHUP") expect(stderr).toContain("Run the same command again");
    expect(repo.git("show", "refs/loop/sweep-1/T1:src/notes.txt")).toHaveLength(at + 1);
    await expectTidy(repo);
  }

  const job = startJob(repo);
  await repo.paused("T1", "draft-3");
  const commands = [["run"], ["milestone", "b"], ["status", "--json"]];
  const [second, opening, status] = await Promise.all(commands.map((args) => repo.loop(...args)));
  for (const { code, stderr } of [second, opening])
    expect([code, stderr]).toEqual([4, expect.stringContaining(`process ${job.child.pid} (run, started`)]);
  expect(JSON.parse(status.stdout)).toMatchObject({ running: true, tasks: [{ state: "running" }] });
  job.press("SIGKILL");
  await job.done;
  expect(await repo.status()).toMatchObject({ running: false, tasks: [{ state: "pending" }] });

  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0"]);
  expect(repo.git("show", "loop/sweep-1:src/notes.txt")).toBe("xxxx");
  expect(repo.logs("T1", "build").at(-1)).toContain("An earlier draft is in the workspace, unverified");
  await expectTidy(repo);
});

test("N7: a change that is approved during a run is not lost, and lands without another build", async () => {
  const repo = await project({
    issues: 2,
    config: { limits: { attempts: 1 } },
    agent: { build: ({ issue, pause, write }) => (issue === 1 ? pause() : write("LICENSE", "MIT\n")) },
  });
  const job = startJob(repo);
  await until(() => job.seen.stdout.includes('"state":"held"'));
  expect(await repo.loop("approve", "T2")).toMatchObject({ code: 0, stderr: "" });
  repo.resume();
  expect(standing(await job.done)).toEqual(["T1 landed 0", "T2 landed 0"]);
  expect(repo.logs("T2", "build")).toHaveLength(1);
});

/** Puts a program first on the runner's PATH that stalls, while the file `stall` exists, if an argument matches. */
function stalling(repo, program, pattern) {
  const real = spawnSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).stdout.trim();
  const wait = `touch "$0.waits"; while [ -e "$0.stall" ]; do sleep 0.05; done`;
  const dir = scratchDir({
    [program]: `#!/bin/sh\ncase "$*" in ${pattern}) ${wait};; esac\nexec ${real} "$@"\n`,
    [`${program}.stall`]: "",
  });
  repo.env.PATH = `${dir}:${repo.env.PATH}`;
  return {
    reached: () => until(() => existsSync(join(dir, `${program}.waits`))),
    release: () => spawnSync("rm", [join(dir, `${program}.stall`)]),
  };
}

test("N6: a second Ctrl-C stops at once, and the next run still finds the draft", async () => {
  const repo = await project({ agent: drafting, data: 1 });
  const saving = stalling(repo, "git", "*diff-files*");
  const job = startJob(repo);
  await repo.paused("T1", "draft-0");
  job.press("SIGINT");
  await saving.reached();
  await sleep(150);
  job.press("SIGINT");
  expect((await job.done).code).toBe(130);
  saving.release();

  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0"]);
  expect(repo.read(".loop/PROGRESS.md")).toContain("Adopted the draft of an interrupted attempt, as unverified");
  await expectTidy(repo);
});

test("N6: Ctrl-C while a workspace is being deleted is a clean stop", async () => {
  const repo = await project();
  const deleting = stalling(repo, "rm", "*/checkout-*");
  const job = startJob(repo);
  await deleting.reached();
  job.press("SIGINT");
  await until(() => job.seen.stderr.includes("Stopping"));
  deleting.release();
  const run = await job.done;
  expect([run.code, ...standing(run)]).toEqual([130, "T1 pending 0"]);
  expect(repo.read(".loop/PLAN.md")).toContain("- Candidate:");
  await expectTidy(repo);
});

const linuxTest = testUnless(missingSandbox("bwrap"));

/** Runs a script that has a small disk of its own at `folder`. */
function onSmallDisk(repo, folder, kilobytes, script) {
  const disk = ["--size", String(kilobytes * 1024), "--tmpfs", folder];
  const loop = `loop() { "${process.execPath}" "${CLI}" "$@"; echo "exit $?"; }`;
  const { stdout, stderr } = spawnSync(
    "bwrap",
    ["--unshare-user", "--dev-bind", "/", "/", ...disk, "--die-with-parent", "sh", "-c", `${loop}\n${script}`],
    { cwd: repo.dir, env: repo.env, encoding: "utf8", timeout: 110_000 },
  );
  return { stdout, stderr, exits: stdout.match(/(?<=^exit )\d+/gm) };
}

linuxTest("N6: a disk that fills up under .loop/ leaves the state files whole", async () => {
  const repo = await project({
    config: { sandbox: { kind: "none" } },
    agent: { triage: ({ queued }) => queued({ problem: "The value is a constant. ".repeat(40) }) },
  });
  repo.edit(".loop/PLAN.md", (text) => `${text}\n${"A long note.\n".repeat(10_000)}The last line.\n`);
  const { stdout, stderr, exits } = onSmallDisk(
    { ...repo, dir: repo.top },
    join(repo.top, "small"),
    2048,
    `mv repo/.loop small/state && cd repo && ln -s ../small/state .loop
    head -c 60000 /dev/zero >../small/room; head -c 9000000 /dev/zero >../small/filler 2>/dev/null; rm ../small/room
    loop run; tail -n 1 .loop/PLAN.md; rm ../small/filler; loop run`,
  );
  expect(exits, stderr).toEqual(["4", "0"]);
  expect(stderr).toMatch(/Could not write .*PLAN\.md.*\nThe disk is full/);
  expect(stdout).toContain("The last line.");
  expect(repo.commits()).toHaveLength(1);
});

linuxTest("N6: a cache that fills up under a builder or a gate charges no attempt", async () => {
  const fill = `head -c 9000000 /dev/zero >"$FILLER"`;
  const repo = await project({
    config: { limits: { attempts: 1 }, sandbox: { kind: "none", env: ["FILLER", "FILLS"] } },
    agent: {
      build({ sh, addTest, fix, fs, done }) {
        if (!fs.existsSync("test/m1.test.js")) addTest();
        else return fix() ?? done();
        sh('head -c 9000000 /dev/zero >"$FILLER"');
        fs.writeFileSync("src/more.js", "more");
      },
    },
  });
  repo.edit("loop/gate.sh", (text) =>
    text.replace("\nexec ", `\n[ -e test/m1.test.js -a -n "$FILLS" ] && { ${fill}; exit; }\nexec `),
  );
  const cache = join(repo.top, "small");
  Object.assign(repo.env, { XDG_CACHE_HOME: cache, FILLER: join(cache, "filler") });
  const script = 'loop run; rm "$FILLER"; export FILLS=1; loop run; rm "$FILLER"; FILLS=; loop run';
  const { stderr, exits } = onSmallDisk(repo, cache, 4096, script);
  expect(exits, stderr).toEqual(["4", "4", "0"]);
  expect(stderr.match(/The disk is full/g)).toHaveLength(2);
  expect((await repo.status()).tasks).toMatchObject([{ state: "landed", failedAttempts: 0 }]);
});
