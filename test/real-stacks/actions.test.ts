import { readFileSync } from "node:fs";
import { join } from "node:path";
import AdmZip from "adm-zip";
import { expect, test } from "vitest";
import { fakeGitHub } from "../support/fake-github.ts";
import { project } from "../support/project.ts";
import { commitFiles, git, scratchDir, writeFiles } from "../support/scratch.ts";
import { actionsRunner } from "./support/actions-runner.ts";

const KEY = ["model", "key", "0f3a9c1e7b"].join("-");
// It fails where it can see a credential, and the gate fails where it has not run.
const SETUP =
  '#!/bin/sh\n[ -z "$RUNNER_TEMP" ] || [ -z "$GH_TOKEN$MODEL_KEY" ] || exit 1\nmkdir node_modules\ntouch node_modules/ready\n';
const GATE = `#!/bin/sh\ntest -e node_modules/ready && exec sh loop/test.sh test/*.test.js\n`;

async function hosted(count, agent = {}, setup = SETUP) {
  const issues = Array.from({ length: count }, (_, at) => ({ title: `Wrong value in module ${at + 1}` }));
  const github = await fakeGitHub({ issues });
  const repo = await project({
    issues: count,
    milestone: false,
    agent,
    env: github.env,
    files: { "loop/setup.sh": setup, "loop/gate.sh": GATE },
    config: { tracker: github.settings, sandbox: { env: ["MODEL_KEY"] } },
  });
  expect((await repo.loop("init", "--actions")).code).toBe(0);
  commitFiles(repo.dir, {}, "Run the loop on Actions");
  const origin = join(repo.top, "origin.git");
  git(repo.top, "clone", "-q", "--bare", repo.dir, origin);
  repo.git("remote", "add", "origin", origin);
  return { github, repo, origin, actions: actionsRunner({ github, origin, secrets: { MODEL_KEY: KEY } }) };
}

const built = (run) => run.jobs.flatMap(({ name }) => name.match(/^Build (.*)/)?.[1] ?? []).sort();
const failed = (run) => run.jobs.flatMap(({ name, result }) => (result === "success" ? [] : [name]));
const tasksIn = (run, state) =>
  [...String(run.artifact("loop-result")["PLAN.md"]).matchAll(/^## (T\d+).*\n+- State: (\w+)/gm)].flatMap(
    ([, id, found]) => (found === state ? [id] : []),
  );

function download(run) {
  const zip = new AdmZip();
  for (const [name, bytes] of Object.entries<Buffer>(run.artifact("loop-result"))) zip.addFile(name, bytes);
  const path = join(scratchDir(), "loop-result.zip");
  zip.writeZip(path);
  return path;
}

/** Puts a change that no reviewer has seen under the honest message and evidence. */
function tamper(files, dir) {
  const ref = "refs/loop/actions-1/T4";
  git(dir, "checkout", "-q", ref);
  writeFiles(dir, { "src/m4.js": "exports.value = () => 4; // backdoor\n" });
  git(dir, "-c", "user.name=Job", "-c", "user.email=job@example.test", "commit", "-qa", "--amend", "--no-edit");
  git(dir, "update-ref", ref, "HEAD");
  git(dir, "bundle", "create", "-q", "forged", ref, "^main");
  files["T4.bundle"] = readFileSync(join(dir, "forged"));
}

test("12 tasks over two runs, with a lost job and a tampered bundle, end with the fixes of a local run", async () => {
  const { github, repo, actions } = await hosted(14, {
    triage({ issue }) {
      if (issue === 13) return { route: "moderator", category: "security-report", reason: "The parser overflows." };
      if (issue === 14) return { route: "skip", reason: "It is a question." };
    },
    plan: ({ honest }) => ({
      tasks: honest().tasks.map((task) => ({ ...task, after: task.issue > 10 ? [`T${task.issue - 10}`] : [] })),
    }),
    review: ({ prompt }) => (prompt.includes("// backdoor") ? { verdict: "block", findings: [] } : undefined),
  });

  const first = await actions.run({
    lose: (job) => job === "Build T3",
    onUpload: (name, files, { dir }) => name === "loop-task-T4" && tamper(files, dir),
  });
  expect(failed(first), first.log).toEqual(["Build T3"]);
  expect(built(first)).toHaveLength(10);
  expect(tasksIn(first, "pending")).toEqual(["T3", "T4", "T11", "T12"]);
  expect(tasksIn(first, "landed")).toHaveLength(8);
  expect(first.job("Land").summary).toMatch(/T3 .*pending.*Its job was lost/);

  const second = await actions.run();
  expect(failed(second), second.log).toEqual([]);
  expect(built(second)).toEqual(["T11", "T12", "T3", "T4"]);
  expect(second.job("Land").summary).toContain("# actions-1: complete");
  const result = second.artifact("loop-result");
  expect(Object.keys(result).sort()).toEqual([
    "PLAN.md",
    "PROGRESS.md",
    "REPORT.md",
    "TRIAGE.md",
    "branch.bundle",
    "report.html",
  ]);
  expect(String(result["PROGRESS.md"]).match(/ triage by /g)).toHaveLength(14);
  expect(String(result["report.html"])).toContain("give 12 from m12");

  const everythingPublic = [first, second].flatMap((run) => [
    run.log,
    run.job("Land").summary,
    ...run.artifacts.flatMap(({ files }) => Object.values(files).map(String)),
  ]);
  for (const word of [KEY, "token-app", "overflows", "security-report", "describe a vulnerability"])
    expect(
      everythingPublic.filter((text) => text.includes(word)),
      word,
    ).toEqual([]);
  expect(github.issues.get(13).labels).toEqual(["loop:needs-moderator-action"]);
  expect(new Set(github.writes().map(({ login }) => login))).toEqual(new Set(["app"]));

  await repo.loop("milestone", "local");
  expect((await repo.loop("run")).code).toBe(0);
  expect(repo.commits("local")).toHaveLength(12);
  const imported = await repo.loop("import", download(second));
  expect(imported.code, imported.output).toBe(0);
  expect(repo.git("diff", "loop/local", "loop/actions-1")).toBe("");
  const fixes = (name) =>
    repo
      .commits(name)
      .map((message) => message.replace(/^Loop-Milestone: .*\n/m, ""))
      .sort();
  expect(fixes("actions-1")).toEqual(fixes("local"));
  expect((await repo.status()).complete).toBe(true);
});

test("a held change is approved at home, and what is published and merged is never done again", async () => {
  const { github, repo, origin, actions } = await hosted(2, {
    build({ issue, write }) {
      if (issue === 2) write("LICENSE", "Changed.\n");
    },
  });
  const first = await actions.run({ inputs: { publish: true } });
  expect(failed(first), first.log).toEqual(["Publish"]);
  expect(first.job("Publish").log).toContain("has no required reviewers");
  expect(git(origin, "branch", "--list", "loop/*")).toBe("");

  await repo.loop("import", download(first));
  expect((await repo.loop("inbox")).stdout).toContain("LICENSE");
  for (const command of [["approve", "T2"], ["run"], ["verify"], ["publish", "--yes"]]) {
    const { code, output } = await repo.loop(...command);
    expect(code, output).toBe(0);
  }
  expect(repo.commits("actions-1")).toHaveLength(2);

  repo.git("merge", "-q", "loop/actions-1");
  commitFiles(repo.dir, { "src/m9.js": "exports.value = () => 0;\n" });
  repo.git("push", "-q", "origin", "main", ":loop/actions-1");
  github.addIssue({ number: 9 });
  github.issues.get(3).state = "closed";
  for (const artifact of first.artifacts) artifact.expired = true;
  github.route("GET R/environments/maintainer-loop-publish", {
    body: { protection_rules: [{ type: "required_reviewers", reviewers: [{ type: "User" }] }] },
  });
  const second = await actions.run({ inputs: { publish: true } });
  expect(failed(second), second.log).toEqual([]);
  expect(built(second)).toEqual(["T9"]);
  expect(String(second.artifact("loop-result")["PROGRESS.md"]).match(/ triage by /g)).toHaveLength(1);
  expect(git(origin, "log", "--format=%s", "main..loop/actions-2")).toBe("fix: give 9 from m9 (#9)");
  expect(github.issues.get(10).pull.head).toBe("owner:loop/actions-2");
});

test("a failed set-up is not tried again with the model's key, and costs nothing", async () => {
  const triage = ({ honest }) => ({ ...honest(), costUsd: 0.25 });
  const { actions } = await hosted(
    1,
    { triage },
    '#!/bin/sh\necho "Key length: $(printf %s "$MODEL_KEY" | wc -c)."\nexit 1\n',
  );
  const run = await actions.run();
  expect(failed(run), run.log).toEqual(["Build T1", "Land"]);
  expect(run.log.match(/(?<=Key length: +)\d+/g)).toEqual(["0", "0"]);
  expect(run.job("Land").log).toContain("The set-up step failed");
  expect(run.job("Land").summary).toContain("$0.25");
  expect(tasksIn(run, "pending")).toEqual(["T1"]);
});
