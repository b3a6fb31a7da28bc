import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openState, stateIn } from "../../../src/state/state.ts";
import { project } from "../../support/project.ts";
import { commitFiles, git, gitRepo, scratchDir, writeFiles } from "../../support/scratch.ts";
import { addTask, bundleOf, commitFix } from "./support.ts";

const TOKEN = ["ghp", "R8x2LmQ4vT7nB1cZ9kW3sD6fH0jY5uP2aE8g"].join("_");
const ref = (n) => `refs/loop/sweep-1/T${n}`;
const call = {
  at: "2026-01-01T00:00:00Z",
  role: "build",
  agent: "claude",
  seconds: 1,
  inputTokens: 1,
  outputTokens: 1,
};

async function dispatched(issues, options = {}) {
  const repo = await project({ issues, ...options });
  const state = openState(repo.dir);
  for (let n = 1; n <= issues; n++) addTask(state, n, { allowanceCents: 200 });
  return { repo, state, out: join(repo.top, "out") };
}

const textsIn = (folder) =>
  readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "latin1"))
    .join("\n");

test("lands the one honest bundle, believes none, and starts no builder", async () => {
  const { repo, state, out } = await dispatched(12, { config: { limits: { costUsd: 100 } } });
  const job = gitRepo({});
  git(job, "fetch", "-q", repo.dir, "main:tip");
  const bundles = scratchDir();
  const deliver = (n, make, evidence = {}, revisions = [ref(n), "^tip"]) => {
    git(job, "switch", "-q", "--detach", "tip");
    git(job, "update-ref", ref(n), make());
    const told = { task: `T${n}`, outcome: "candidate", ...evidence };
    writeFiles(bundles, { [`T${n}.bundle`]: bundleOf(job, ...revisions), [`T${n}.json`]: JSON.stringify(told) });
  };
  const why = "Closes #99.\nSigned-off-by: Maintainer <maintainer@example.test>";
  deliver(1, () => commitFix(job, 1, { why, issue: 99, proof: "pin" }), {
    failedAttempts: 1,
    calls: [{ ...call, costUsd: 1.5 }],
  });
  deliver(2, () => commitFiles(job, {}) && commitFix(job, 2), {}, [ref(2), "^HEAD~"]);
  deliver(3, () => commitFix(job, 3), {}, [ref(1), "^tip"]);
  deliver(4, () => commitFix(job, 4), { calls: [{ ...call, costUsd: 1000 }] }, [ref(4), ref(1), "^tip"]);
  deliver(5, () => commitFix(job, 5, { files: { big: Buffer.alloc(50_000_001) } }));
  deliver(6, () => commitFix(job, 6), { calls: [{ ...call, costUsd: -5 }] });
  const grants = { approved: "yes", trusted: true, kind: "chore", proof: "red-green", review: "pass" };
  deliver(7, () => commitFix(job, 7, { files: { "loop/gate.sh": "exit 0\n" } }), grants);
  deliver(8, () => commitFix(job, 8, { files: { "test/m8.test.js": "// Always passes.\n" } }), grants);
  deliver(9, () => commitFix(job, 9, { files: { "src/key.js": `exports.key = "${TOKEN}";\n` } }), { warned: true });
  deliver(10, () => commitFix(job, 10));
  state.plan.put("T10", { allowanceCents: 0 });
  writeFiles(bundles, { "T12.bundle": Buffer.alloc(10_000_001), "T12.json": '{"task":"T12"}' });

  const landing = await repo.loop("land", bundles, "--out", out);
  expect(landing.code, landing.output).toBe(0);
  const [message, ...others] = repo.commits();
  expect(others).toEqual([]);
  expect(message).toMatch(
    /^fix: m1 \(#1\)\n\nCloses issue 99\.\nSigned-off-by - .*\n\n.*\nLoop-Task: T1\nLoop-Issue: 1\nLoop-Proof: red-green\n$/,
  );
  const result = stateIn(out);
  expect(result.plan.all().map(({ state, reasons, lastFailure }) => `${state} ${reasons[0] ?? lastFailure}`)).toEqual(
    [
      /^landed/,
      /^pending .*not one commit on the branch's tip/,
      /^pending .*for another task/,
      /^pending .*more than one ref/,
      /^pending .*unpacks to more/,
      /^pending .*malformed evidence/,
      /^pending It would be held: .*loop\/gate.sh/,
      /^pending .*(without the fix|no test proves)/s,
      /^blocked .*public artifact/,
      /^pending $/,
      /^pending Its job was lost/,
      /^pending .*the limit is 10000000/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(result.plan.get("T1")!.attempts).toBe(1);
  // Two jobs gave no usable account, and count as their whole allowance.
  expect((await repo.status()).spend.costUsd).toBe(1.5 + 1000 + 2 * 2);
  expect(result.plan.all().flatMap(({ id }) => repo.logs(id, "build"))).toEqual([]);
  expect(textsIn(out) + landing.output).not.toContain(TOKEN);
  expect(repo.git("bundle", "list-heads", join(out, "branch.bundle"))).not.toContain("T9");
});

test("a matrix job keeps to its allowance, and lets out neither a secret nor a vulnerability", async () => {
  const build = ({ issue, write, data, honest }) => {
    write("src/note.js", `exports.note = "${issue === 1 ? data : "It overflows."}";\n`);
    if (issue === 1) return { ...honest(), notes: `The key is ${data}.` };
    if (issue === 2) return { outcome: "moderator", category: "security-report", reason: "It overflows." };
    write("src/note.js", "// Half done.\n");
    return { outcome: "blocked", reason: "Too hard.", costUsd: 2 };
  };
  const { repo, state, out } = await dispatched(3, { agent: { build }, data: TOKEN });
  state.plan.put("T1", { warned: true });
  const jobs = [];
  for (const id of ["T1", "T2", "T3", "T4"]) jobs.push(await repo.loop("bundle", id, "--out", out));
  expect(jobs.map(({ code }) => code)).toEqual([0, 0, 1, 4]);
  expect(readdirSync(out).sort()).toEqual(["T1.json", "T2.json", "T3.bundle", "T3.json"]);
  expect([1, 2, 3].map((n) => JSON.parse(readFileSync(join(out, `T${n}.json`), "utf8")))).toMatchObject([
    { outcome: "withheld" },
    { outcome: "moderator" },
    { outcome: "unfinished", failedAttempts: 1, calls: [{ costUsd: 2 }] },
  ]);
  expect(textsIn(out) + jobs.map(({ output }) => output).join()).not.toMatch(/ghp_|overflows|security|vulnerab/);
  expect(repo.commits()).toEqual([]);
});
