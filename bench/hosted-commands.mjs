// The commands that need GitHub: `review`, and one night of the workflow, job by job.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { build } from "rolldown";
import { path } from "zx";
import { checkoutAt, sample } from "./sample.mjs";

const RUN = { GITHUB_RUN_ID: "101", GITHUB_RUN_NUMBER: "1", GITHUB_REPOSITORY: "owner/project" };

export async function measureHosted(options) {
  const repo = sample(options);
  let server;
  try {
    const head = commitFix(repo, 1, "Give 1");
    server = await startGitHub(repo, options.issues, head);
    const { tracker, env } = JSON.parse((await once(server.stdout, "data"))[0]);
    Object.assign(repo.env, env, RUN, { GITHUB_OUTPUT: path.join(repo.top, "outputs") });
    repo.git("switch", "-q", "main");
    repo.write({ "loop/config.yaml": JSON.stringify({ ...repo.settings, tracker }) });
    repo.git("commit", "-qam", "Use GitHub");
    repo.git("clone", "-q", "--bare", "--single-branch", ".", "../remote.git");
    repo.git("remote", "add", "origin", "../remote.git");
    repo.git("push", "-q", "origin", `${head}:refs/pull/${options.issues + 1}/head`);
    return timeCommands(repo, options);
  } finally {
    server?.kill();
    repo.remove();
  }
}

function timeCommands(repo, { issues, config }) {
  const figures = new Map();
  const time = (job, line, name, allowed) => figures.set(name, job.weigh(line.split(" "), allowed));
  const newJob = (name) => {
    repo.git("clone", "-q", "../remote.git", `../${name}`);
    return checkoutAt(path.join(repo.top, name), repo.env);
  };
  const [plan, matrix, land] = ["plan", "matrix", "land"].map(newJob);

  // It objects to the large diff, once every check has run.
  time(repo, `review ${issues + 1}`, "review", [0, 1]);
  time(plan, "actions previous", "actions previous");
  time(plan, "actions plan --out ../planned", "actions plan");
  time(matrix, "actions resume ../planned", "actions resume");
  time(matrix, "bundle T1 --out ../bundles", "bundle");
  for (let n = 2; n <= config.limits.issues; n++) deliver(matrix, n);
  land.loop(["actions", "resume", "../planned"]);
  time(land, "land ../bundles --out ../result", "land");
  time(land, "actions reviewers publish", "actions reviewers");
  time(repo, "import ../result", "import");
  // The large diff, T1, is held.
  const { tasks } = JSON.parse(repo.loop(["status", "--json"]).stdout);
  if (tasks.slice(1).some(({ state }) => state !== "landed")) throw new Error("Not every bundle landed.");
  return figures;
}

async function startGitHub({ top }, issues, head) {
  const file = path.join(top, "github.mjs");
  await build({ input: path.join(import.meta.dirname, "github.ts"), platform: "node", output: { file } });
  return spawn(process.execPath, [file, issues, head], { stdio: ["ignore", "pipe", "inherit"] });
}

/** What the matrix job of task `n` would upload. Running each would only time `bundle` again. */
function deliver(job, n) {
  const ref = `refs/loop/actions-1/T${n}`;
  job.git("update-ref", ref, commitFix(job, n, `fix: give ${n}\n\nLoop-Task: T${n}`));
  job.git("bundle", "create", "-q", `../bundles/T${n}.bundle`, ref, "^main");
  job.write({ [`../bundles/T${n}.json`]: JSON.stringify({ task: `T${n}`, outcome: "candidate" }) });
}

/** The builder's own change, as a commit on `main`. */
function commitFix({ dir, git, run }, n, message) {
  git("switch", "-q", "--detach", "main");
  run("env", ["LOOP_ROLE=build", `LOOP_ISSUE=${n}`, path.join(dir, "../agent.sh")]);
  git("add", "src", "test");
  git("commit", "-qm", message);
  return git("rev-parse", "HEAD");
}
