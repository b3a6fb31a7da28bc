import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import { parse } from "yaml";
import { git, scratchDir, writeFiles } from "../../support/scratch.ts";

const WORKFLOW = ".github/workflows/maintainer-loop.yml";

/**
 * Executes the workflow on `origin`'s default branch: its own `run` steps, conditions and outputs, each job in a new
 * clone and home. The four actions that it uses are stood in for, and `github` learns the runs and their artifacts.
 *
 * `run({ inputs, lose, onUpload })`: a job for which `lose(name)` holds dies after its last `run` step, and
 * `onUpload(name, files, job)` may change an artifact on its way.
 */
export function actionsRunner({ github, origin, secrets }) {
  const runs: any[] = [];
  let lastId = 0;
  const repository = { id: 1 };
  const runJson = ({ id, event }) => ({
    id,
    event,
    head_branch: "main",
    workflow_id: 7,
    repository,
    head_repository: repository,
  });
  const runOf = ({ id }) => runs.find((each) => each.id === Number(id));
  github.route("GET R/actions/runs/:id", ({ params }) => ({ body: runJson(runOf(params)) }));
  github.route("GET R/actions/workflows/7/runs", ({ query }) => ({
    body: { workflow_runs: runs.filter(({ event }) => event === query.event).map(runJson) },
  }));
  github.route("GET R/actions/runs/:id/jobs", ({ params }) => ({ body: { jobs: runOf(params).jobs } }));
  github.route("GET R/actions/runs/:id/artifacts", ({ params, query }) => ({
    body: {
      artifacts: runOf(params).artifacts.flatMap(({ files, ...each }) => (each.name === query.name ? [each] : [])),
    },
  }));

  const actions = {
    checkout({ dir }, given) {
      if (given["persist-credentials"] !== "false") throw new Error("The checkout would keep the token.");
      git(dir, "clone", "-q", "--no-local", "--template=", origin, ".");
      git(dir, "remote", "set-head", "origin", "--delete");
    },
    "setup-node": () => {},
    "download-artifact"({ run }, given) {
      const from = given["run-id"] ? runOf({ id: given["run-id"] }) : run;
      const found = from.artifacts.filter(({ id, name, expired }) =>
        !expired && given.pattern
          ? name.startsWith(given.pattern.slice(0, -1))
          : !expired && id === Number(given["artifact-ids"]),
      );
      if (!given.pattern && found.length === 0) throw new Error("No such artifact.");
      for (const { files } of found) writeFiles(given.path, files);
      return { "download-path": given.path };
    },
    "upload-artifact"(job, { name, path, ...given }) {
      const names = existsSync(path) ? readdirSync(path) : [];
      if (names.length === 0 && given["if-no-files-found"] === "error") throw new Error("No files.");
      if (names.length === 0) return {};
      const files = Object.fromEntries(names.map((file) => [file, readFileSync(join(path, file))]));
      job.run.onUpload?.(name, files, job);
      job.run.artifacts.push({ id: ++lastId, name, files, expired: false, created_at: new Date().toISOString() });
      return { "artifact-id": String(lastId) };
    },
  };

  async function runJob(run, definition, context) {
    const top = scratchDir({ "bin/sudo": '#!/bin/sh\necho "sudo $*"\n', path: "", summary: "" });
    const [dir, home, temp] = ["work", "home", "temp"].map((name) => join(top, name));
    for (const folder of [dir, home, temp]) mkdirSync(folder);
    const name = fill(definition.name, context);
    const record: any = { name, started_at: new Date().toISOString(), log: "", result: "success" };
    run.jobs.push(record);
    // The fake server lets only `app` write.
    const token = Object.values(definition.permissions).includes("write") ? "token-app" : "token-read-only";
    const scope = { ...context, github: { token }, runner: { temp }, secrets, steps: {} };

    const shell = async (step) => {
      writeFiles(top, { output: "" });
      const added = readFileSync(join(top, "path"), "utf8").split("\n").filter(Boolean);
      const env = {
        PATH: [...added, join(top, "bin"), process.env.PATH].join(":"),
        HOME: home,
        GIT_CONFIG_NOSYSTEM: "1",
        RUNNER_TEMP: temp,
        GITHUB_REPOSITORY: "owner/project",
        GITHUB_RUN_ID: String(run.id),
        GITHUB_RUN_NUMBER: String(runs.indexOf(run) + 1),
        GITHUB_PATH: join(top, "path"),
        GITHUB_OUTPUT: join(top, "output"),
        GITHUB_STEP_SUMMARY: join(top, "summary"),
        ...fillAll({ ...definition.env, ...step.env }, scope),
      };
      const ran = await execa("bash", ["-e", "-c", step.run], {
        cwd: dir,
        env,
        extendEnv: false,
        all: true,
        reject: false,
        stdin: "ignore",
      });
      record.log += `${ran.all}\n`;
      if (ran.exitCode !== 0) throw new Error(`Exit code ${ran.exitCode}.`);
      const lines = readFileSync(join(top, "output"), "utf8").matchAll(/^(\w+)=(.*)$/gm);
      return Object.fromEntries([...lines].map(([, key, value]) => [key, value]));
    };

    for (const step of definition.steps) {
      if (!applies(step.if, scope, record.result === "success")) continue;
      const action = step.uses?.match(/^actions\/([\w-]+)@[0-9a-f]{40}$/)[1];
      if (action === "upload-artifact" && run.lose?.(name)) {
        record.result = "failure";
        break;
      }
      try {
        const outputs = step.run ? await shell(step) : actions[action]({ run, dir }, fillAll(step.with, scope));
        scope.steps[step.id] = { outputs, outcome: "success" };
      } catch (error) {
        record.log += `${step.name}: ${error}\n`;
        if (!step["continue-on-error"]) record.result = "failure";
      }
    }
    Object.assign(record, {
      completed_at: new Date().toISOString(),
      summary: readFileSync(join(top, "summary"), "utf8"),
    });
    return { result: record.result, outputs: fillAll(definition.outputs, scope) };
  }

  return {
    runs,
    async run({ inputs, ...hooks }: any = {}) {
      const run = { id: ++lastId, event: inputs ? "workflow_dispatch" : "schedule", jobs: [], artifacts: [], ...hooks };
      runs.push(run);
      const needs = {};
      for (const [id, job] of Object.entries<any>(parse(git(origin, "show", `main:${WORKFLOW}`)).jobs)) {
        const context = { needs, inputs };
        const isGreen = [job.needs ?? []].flat().every((other) => needs[other].result === "success");
        needs[id] = { result: "skipped" };
        if (!applies(job.if, context, isGreen)) continue;
        const tasks = job.strategy ? evaluate(job.strategy.matrix.task, context) : [undefined];
        const ends = await pLimit(job.strategy?.["max-parallel"] ?? 1).map(tasks, (task) =>
          runJob(run, job, { ...context, matrix: { task } }),
        );
        needs[id] = ends.find(({ result }) => result !== "success") ?? ends[0];
      }
      const job = (name) => run.jobs.find((each) => each.name === name);
      const artifact = (name) => run.artifacts.find((each) => each.name === name)?.files;
      return { ...run, job, artifact, log: run.jobs.map(({ name, log }) => `== ${name}\n${log}`).join("") };
    },
  };
}

/** A condition without a status function holds only while nothing has failed. */
function applies(condition = "true", context, isGreen) {
  return (isGreen || /always\(\)|cancelled\(\)/.test(condition)) && Boolean(evaluate(condition, context));
}

function evaluate(expression, context) {
  const code = expression.replace(/^\$\{\{|\}\}$/g, "").replace(/\b[a-z]+(?:\.[\w-]+)+/g, (path) => `get("${path}")`);
  const get = (path) => path.split(".").reduce((value, key) => value?.[key], context) ?? "";
  return new Function("get", "always", "cancelled", "fromJSON", `return ${code}`)(
    get,
    () => true,
    () => false,
    JSON.parse,
  );
}

function fill(value, context) {
  return String(value).replace(/\$\{\{.*?\}\}/g, (expression) => evaluate(expression, context));
}

function fillAll(values = {}, context) {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, fill(value, context)]));
}
