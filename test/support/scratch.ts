import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { removeTree } from "../../src/config/remove-tree.ts";

/** A folder that is removed when the test ends. */
export function scratchDir(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "loop-test-")));
  onTestFinished(async () => {
    try {
      rmSync(dir, { recursive: true });
    } catch {
      // Starting `rm` costs more than most tests, so it is kept for folders that a job has made read-only.
      await removeTree(dir);
    }
  });
  writeFiles(dir, files);
  return dir;
}

export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** Runs git with none of the developer's own settings. */
export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** Makes `dir` a repository whose `main` has one commit with these files. */
export function gitRepo(files, dir = scratchDir()) {
  mkdirSync(dir, { recursive: true });
  git(dir, "init", "-q", "--template=", "-b", "main");
  const settings = "[user]\nname = Maintainer\nemail = maintainer@example.test\n[maintenance]\nauto = false\n";
  writeFileSync(join(dir, ".git/config"), settings, { flag: "a" });
  commitFiles(dir, files, "Start");
  return dir;
}

export function commitFiles(dir, files, message = "Change") {
  writeFiles(dir, files);
  git(dir, "add", "-A");
  git(dir, "commit", "-q", "--allow-empty", "-m", message);
  return git(dir, "rev-parse", "HEAD");
}
