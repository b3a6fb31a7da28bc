import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { startLoop } from "../support/project.ts";
import { git, gitRepo, scratchDir, writeFiles } from "../support/scratch.ts";
import { openTerminal, terminalTest } from "../support/terminal.ts";

const NODE = { "package.json": '{"scripts":{"test":"node --test","posttest":"npm audit"}}', "src/a.js": "" };
const env = () => ({ PATH: process.env.PATH, HOME: scratchDir(), GIT_CONFIG_NOSYSTEM: "1" });
const init = (cwd, ...args) => startLoop(["init", ...args], cwd, env()).done;
const read = (root, path) => readFileSync(join(root, path), "utf8");

function onGitHub() {
  const root = gitRepo(NODE);
  git(root, "remote", "add", "origin", "git@github.com:owner/name.git");
  return root;
}

test("installs at the root from any folder, and says what it made and what comes next", async () => {
  const root = gitRepo(NODE);
  const { code, stdout } = await init(join(root, "src"));
  const made = git(root, "ls-files", "--others").split("\n");
  expect(code).toBe(0);
  expect(made).toEqual([
    ".claude/agents/loop-judge.md",
    ".claude/agents/loop-reviewer.md",
    ".gitignore",
    "loop/config.yaml",
    "loop/gate.sh",
    "loop/prompts/build.md",
    "loop/prompts/plan.md",
    "loop/prompts/triage.md",
    "loop/smoke.sh.example",
    "loop/test.sh",
  ]);
  for (const path of made) expect(stdout).toContain(`created  ${path}`);
  expect(stdout).toMatch(/leaves out `npm audit`.*Next: maintainer-loop doctor\n$/s);
  expect(loadConfig(root).tracker.kind).toBe("files");

  const defaults = loadConfig(root);
  const uncommented = read(root, "loop/config.yaml").replace(/^( *)# (?= *\w+:)/gm, "$1");
  writeFiles(root, { "loop/config.yaml": uncommented });
  expect(uncommented).toMatch(/^jobs: 4/m);
  expect(loadConfig(root)).toEqual(defaults);
});

test("a second run overwrites nothing, and restores what is missing", async () => {
  const root = gitRepo(NODE);
  await init(root);
  const edited = { "loop/gate.sh": "mine", "loop/config.yaml": "jobs: 1\n", "loop/prompts/plan.md": "" };
  writeFiles(root, edited);
  rmSync(join(root, "loop/test.sh"));
  const { files, notes } = JSON.parse((await init(root, "--json", "--write")).stdout);
  expect(files.filter(({ action }) => action !== "kept")).toEqual([{ path: "loop/test.sh", action: "created" }]);
  expect(notes).toEqual([expect.stringContaining("the flags changed nothing")]);
  for (const [path, text] of Object.entries(edited)) expect(read(root, path)).toBe(text);
});

test("never writes through a dangling link", async () => {
  const [root, outside] = [gitRepo({ "loop/other": "" }), join(scratchDir(), "gate.sh")];
  symlinkSync(outside, join(root, "loop/gate.sh"));
  expect((await init(root)).stdout).toMatch(/kept +loop\/gate.sh/);
  expect(existsSync(outside)).toBe(false);
});

test.each([
  ["dist", "dist\n/.loop/\n"],
  ["a\r\nb", "a\r\nb\r\n/.loop/\r\n"],
  ["\uFEFF.loop\r\n", "\uFEFF.loop\r\n"],
])("ignores .loop/ in a .gitignore of %j", async (before, after) => {
  const root = gitRepo({ ".gitignore": before });
  await init(root);
  expect(read(root, ".gitignore")).toBe(after);
  expect(git(root, "check-ignore", ".loop/PLAN.md")).toBe(".loop/PLAN.md");
});

test("says so when no gate can be inferred", async () => {
  expect((await init(gitRepo({}))).stdout).toContain("Next: fill in loop/gate.sh");
});

test.each([
  [[], { agent: { kind: "claude" }, tracker: { kind: "github", write: false } }],
  [["--write", "--agent", "Codex"], { agent: { kind: "codex" }, tracker: { kind: "github", write: true } }],
  [["--tracker", "files"], { tracker: { kind: "files" } }],
])("without a terminal, with a GitHub remote and the flags %j", async (flags, config) => {
  const root = onGitHub();
  await init(root, ...flags);
  expect(loadConfig(root)).toMatchObject(config);
});

test.each([
  [{}, ["--agent", "claud"], 'Did you mean "claude"?'],
  [{ loop: "a file" }, [], "loop"],
  [{ "loop/config.yml": "jobs: 1" }, [], "Rename it"],
])("refuses %j %j, and writes nothing", async (files, flags, message) => {
  const root = gitRepo(files);
  const { code, stderr } = await init(root, ...flags);
  expect([code, stderr]).toEqual([4, expect.stringContaining(message)]);
  expect(stderr).not.toContain("unexpectedly");
  expect(git(root, "status", "--short")).toBe("");
});

terminalTest("asks in a terminal, where Ctrl-C and Ctrl-D cancel", async () => {
  const root = onGitHub();
  const terminal = openTerminal({ top: scratchDir(), dir: root, env: env() }, { columns: 120 });
  const answer = async (key, then) => {
    terminal.tmux("clear-history");
    terminal.run("init");
    await terminal.shows(/on owner\/name[^$]*Yes \/ . No\s+\S?$/);
    expect(existsSync(join(root, "loop"))).toBe(false);
    terminal.tmux("send-keys", key);
    await terminal.shows(then);
  };
  for (const key of ["C-c", "C-d"]) await answer(key, /Nothing was written\.\nexit 130/);
  await answer("y", /Next:.*\nexit 0/);
  expect(loadConfig(root).tracker.write).toBe(true);
});
