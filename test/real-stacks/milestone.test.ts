import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect } from "vitest";
import { CLI } from "../support/project.ts";
import { sandboxTest as test } from "../support/sandbox.ts";
import { commitFiles, git, gitRepo, scratchDir, writeFiles } from "../support/scratch.ts";
import * as samples from "./support/samples.ts";
import { need, npmTools, PNPM, sharedDir, wheelhouse } from "./support/tools.ts";

// Under the home folder, which the sandbox hides, as nvm's, pyenv's and rustup's programs are.
const tools = sharedDir(join(homedir(), ".cache"));
let env;

beforeAll(() => {
  env = { PATH: `${npmTools(tools, PNPM)}:${process.env.PATH}` };
});

describe.for(["auto", "srt"])("a milestone with sandbox.kind: %s", (kind) => {
  test("pnpm", async () => {
    const root = gitRepo(samples.pnpm.files);
    execFileSync("pnpm", ["install", "--lockfile-only"], { cwd: root, env: { ...process.env, ...env } });
    commitFiles(root, {});
    await provesTheCandidate(root, samples.pnpm, kind);
  });

  test("Python, with an editable install", async ({ skip }) => {
    need(skip, "python3", "pytest");
    await provesTheCandidate(gitRepo(samples.python.files), samples.python, kind, wheelhouse(scratchDir()));
  });

  test("Rust, with the test inside the source file", async ({ skip }) => {
    need(skip, "cargo");
    await provesTheCandidate(gitRepo(samples.rust.files), samples.rust, kind);
  });
});

test("npm workspaces", () => provesTheCandidate(gitRepo(samples.npmWorkspaces.files), samples.npmWorkspaces));

test("Go", async ({ skip }) => {
  need(skip, "go");
  await provesTheCandidate(gitRepo(samples.go.files), samples.go);
});

test("a repository with a submodule", async () => {
  const root = gitRepo(samples.withSubmodule.files);
  const numbers = gitRepo({ "index.js": "exports.two = 2;\n" });
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", numbers, "numbers");
  commitFiles(root, {});
  await provesTheCandidate(root, samples.withSubmodule);
});

/** A gate that tested set-up's copy would miss the first attempt's breakage, and fail the second attempt's test. */
async function provesTheCandidate(root, sample, kind = "auto", moreEnv = {}) {
  const outside = scratchDir({ "agent.cjs": agentFor(sample) });
  const loop = async (...args) => {
    const settings = { ...env, ...moreEnv, XDG_CACHE_HOME: join(outside, "cache") };
    const options = { cwd: root, env: settings, reject: false, all: true } as const;
    const { exitCode, all, stdout } = await execa(CLI, args, options);
    expect(exitCode, all).toBe(0);
    return stdout;
  };
  await loop("init");
  const agent = { kind: "command", command: [process.execPath, join(outside, "agent.cjs")] };
  writeFiles(root, {
    "loop/config.yaml": JSON.stringify({ agent, tracker: { kind: "files" }, sandbox: { kind } }),
    ".loop/issues/1.md": "---\ntitle: Doubling three gives five\n---\nI expected six.\n",
  });
  await loop("milestone", "sweep");
  await loop("run");

  expect(JSON.parse(await loop("status", "--json"))).toMatchObject({ complete: true, tasks: [{ state: "landed" }] });
  expect(git(root, "log", "--format=%B", "main..loop/sweep")).toContain("Loop-Proof: red-green");
  expect(git(root, "diff", "--name-only", "main", "loop/sweep").split("\n")).toEqual(Object.keys(sample.fix).sort());
  const logs = readdirSync(join(root, ".loop/logs"), { recursive: true, withFileTypes: true });
  const texts = logs
    .filter((log) => log.name.endsWith("gate.log"))
    .map((log) => readFileSync(join(log.parentPath, log.name), "utf8"));
  expect(texts.join("\n")).toContain("GATE_SAW_BREAKAGE");
}

function agentFor({ files, fix, breakage, undo }) {
  const [path] = Object.keys(fix);
  const evidence = [{ path, line: 1, note: "It adds." }];
  const spec = { title: "double adds", problem: "It adds two.", evidence, acceptance: ["It multiplies by two."] };
  const replies = {
    triage: { route: "queued", kind: "bug", spec },
    plan: { tasks: [{ id: "T1", issue: 1, title: spec.title, files: [path] }] },
    build: { outcome: "done", subject: "fix: multiply by two", why: spec.problem, undo },
    review: { verdict: "pass" },
    judge: { verdict: "pass" },
  };
  const restored = Object.fromEntries(Object.keys(breakage).map((name) => [name, files[name]]));
  return `const { LOOP_ROLE, LOOP_ATTEMPT } = process.env;
const edits = LOOP_ATTEMPT === "1" ? ${JSON.stringify({ ...fix, ...breakage })} : ${JSON.stringify({ ...fix, ...restored })};
if (LOOP_ROLE === "build") for (const [path, text] of Object.entries(edits)) require("fs").writeFileSync(path, text);
console.log(JSON.stringify(${JSON.stringify(replies)}[LOOP_ROLE]));`;
}
