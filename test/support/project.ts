import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { statusJson } from "../../src/cli/summary.ts";
import { loadConfig } from "../../src/config/load.ts";
import { openRepo } from "../../src/git/repo.ts";
import { openMilestone } from "../../src/stages/milestone.ts";
import { readOverview } from "../../src/state/overview.ts";
import { openState } from "../../src/state/state.ts";
import { agentFiles } from "./agent-files.ts";
import { missingSandbox } from "./sandbox.ts";
import { git, gitRepo, scratchDir, writeFiles } from "./scratch.ts";

export const CLI = join(import.meta.dirname, "../../bin/maintainer-loop.js");
const CACHED_CLI = ["--require", join(import.meta.dirname, "code-cache.cjs"), CLI];

const script = (line) => `#!/bin/sh\n${line}\n`;
const RUN = `exec node -e 'for (const file of process.argv.slice(1)) require("./" + file)'`;
const GATE = `${RUN} test/*.test.js`;

/** Issue N reports that `src/mN.js` gives 0 where it should give N. */
export function sampleFiles(modules) {
  return {
    ".gitignore": ".loop/\nnode_modules/\n",
    "README.md": "# Sample\n\nEach module gives its number.\n",
    "src/double.js": "exports.double = (n) => n * 2;\n",
    "test/double.test.js":
      'const assert = require("node:assert");\nconst { double } = require("../src/double.js");\n\nassert.equal(double(2), 4);\nassert.equal(double(0), 0);\n',
    "loop/gate.sh": script(GATE),
    "loop/test.sh": script(`${RUN} "$@"`),
    ...Object.fromEntries(modules.map((number) => [`src/m${number}.js`, "exports.value = () => 0;\n"])),
  };
}

/** The sample's gate, which runs this line first. */
export function gateWith(line) {
  return script(`${line}\n${GATE}`);
}

export function issueFile(number, { body = `I expected ${number}, and got 0.`, ...front }: any = {}) {
  return `---\n${stringify({ title: `Module ${number} gives the wrong value`, author: "reporter", ...front })}---\n${body}\n`;
}

/**
 * A repository with the loop installed, a `files` tracker and a scripted `command` agent.
 *
 * - `issues`: a count, or front matter and `body` by number.
 * - `files`: added to the sample; `undefined` leaves a sample file out.
 * - `agent`: functions by role, or by role and issue, that replace the honest ones of scripted-agent.cjs. They run in
 *   another process, so they can use only their argument, which also carries `data`.
 * - `config`: merged over the settings, one level deep. `env`: added to the runner's environment.
 * - `milestone`: opened unless false.
 */
export async function project(options: any = {}) {
  const {
    issues = 1,
    files = {},
    agent = {},
    data,
    config = {},
    env = {},
    milestone = "sweep-1",
    folder = "repo",
  } = options;
  const top = scratchDir();
  const [dir, home, agentDir] = [folder, "home", "agent"].map((name) => join(top, name));
  mkdirSync(home);
  const numbered =
    typeof issues === "number" ? Array.from({ length: issues }, (_, at) => [at + 1, {}]) : Object.entries(issues);
  const numbers = numbered.map(([number]) => number);

  const setAgent = (roles, values = data) => writeFiles(agentDir, agentFiles(agentDir, roles, values, numbers));
  const settings = (changes) => {
    const sandbox = missingSandbox() && !process.env.CI ? "none" : "auto";
    const defaults = {
      agent: { kind: "command", command: [join(agentDir, "agent.sh")] },
      tracker: { kind: "files" },
      sandbox: { kind: sandbox, read: [agentDir] },
      limits: { backoff: "10ms" },
    };
    const merged = Object.keys(defaults).map((key) => [key, { ...defaults[key], ...changes[key] }]);
    return stringify({ ...changes, ...Object.fromEntries(merged) });
  };
  setAgent(agent);
  const tracked = {
    ...sampleFiles(numbers),
    "loop/config.yaml": settings(config),
    ...files,
  };
  gitRepo(Object.fromEntries(Object.entries(tracked).filter(([, text]) => text !== undefined)), dir);
  writeFiles(
    dir,
    Object.fromEntries(numbered.map(([number, issue]) => [`.loop/issues/${number}.md`, issueFile(number, issue)])),
  );

  const environment = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", ...env };
  const start = (...args) => startLoop(args, dir, environment);
  const loop = (...args) => start(...args).done;
  const read = (path) => readFileSync(join(dir, path), "utf8");
  const overview = async () => readOverview(await openRepo(dir), openState(dir));
  const logs = (id, name = "") => {
    const folders = ["logs", "quarantine"]
      .map((shelf) => join(".loop", shelf, id))
      .filter((path) => existsSync(join(dir, path)));
    const paths = folders.flatMap((path) => readdirSync(join(dir, path)).map((file) => join(path, file)));
    return paths.filter((path) => path.endsWith(`${name}.log`)).map(read);
  };
  // In this process, which spares each test a start of the CLI.
  if (milestone) await openMilestone(await openProjectAt(dir), milestone);

  return {
    top,
    dir,
    home,
    env: environment,
    start,
    loop,
    read,
    setAgent,
    overview,
    /** The logs of `T1`, `issue-1` or `milestone`, such as those of its `build` calls: the prompt, then the output. */
    logs,
    configure: (changes) => writeFiles(dir, { "loop/config.yaml": settings({ ...config, ...changes }) }),
    write: (changed) => writeFiles(dir, changed),
    edit: (path, change) => writeFiles(dir, { [path]: change(read(path)) }),
    git: (...args) => git(dir, ...args),
    /** What `status --json` prints, worked out in this process. */
    status: async () => JSON.parse(JSON.stringify(statusJson(await overview()))),
    /** The messages of the commits on a loop branch, oldest first. */
    commits: (name = milestone) =>
      git(dir, "log", "-z", "--reverse", "--format=%B", `main..loop/${name}`).split("\0").filter(Boolean),
    /** Resolves once that id's agent has called `pause(name)`. */
    paused: (id, name = "go") => until(() => logs(id).some((log) => log.includes(`paused for ${name}`))),
    resume: (name = "go") => writeFiles(agentDir, { [name]: "" }),
  };
}

/** A repository as the stages take it, in this process. */
export async function openProjectAt(dir) {
  return { repo: await openRepo(dir), config: loadConfig(dir), state: openState(dir) };
}

export function startLoop(args, cwd, env, options = {}) {
  const child = spawn(process.execPath, [...CACHED_CLI, ...args], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (seen[stream] += text));
  const done = new Promise<any>((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal, ...seen, output: seen.stdout + seen.stderr })),
  );
  return { child, done, seen };
}

export function until(condition) {
  return vi.waitUntil(condition, { timeout: 90_000, interval: 20 });
}
