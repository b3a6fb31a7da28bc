import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { formatMessage } from "../../../src/git/message.ts";
import { openProjectAt } from "../../support/project.ts";
import { commitFiles, git, scratchDir } from "../../support/scratch.ts";

export function openWithOwnCache(dir) {
  vi.stubEnv("XDG_CACHE_HOME", scratchDir());
  return openProjectAt(dir);
}

/** Commits the honest fix of issue `n` on the current branch. */
export function commitFix(dir, n, { files = {}, ...message }: any = {}) {
  const fix = {
    [`src/m${n}.js`]: `exports.value = () => ${n};\n`,
    [`test/m${n}.test.js`]: `require("node:assert").equal(require("../src/m${n}.js").value(), ${n});\n`,
  };
  const said = { subject: `fix: m${n}`, why: "It gave 0.", milestone: "actions-1", task: `T${n}`, issue: n, undo: [] };
  return commitFiles(dir, { ...fix, ...files }, formatMessage({ ...said, ...message }));
}

/** Plans task `T<n>` for issue `n`. */
export function addTask({ plan, triage }, n, values = {}) {
  const spec = { title: `m${n}`, problem: "It gives 0.", acceptance: [`It gives ${n}.`] };
  triage.put(`#${n}`, { ...spec, route: "queued", planned: true, milestone: plan.head().name });
  plan.put(`T${n}`, { ...spec, state: "pending", issue: n, ...values });
}

export function bundleOf(dir, ...revisions) {
  const path = join(scratchDir(), "bundle");
  git(dir, "bundle", "create", "-q", path, ...revisions);
  return readFileSync(path);
}

export function gitWith(input, cwd, ...args) {
  return execFileSync("git", args, { cwd, input, encoding: "utf8" }).trim();
}
