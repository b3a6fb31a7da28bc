import { spawnSync } from "node:child_process";
import { test } from "vitest";

const works = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;

/** Why this machine cannot run that back end, or undefined. */
export function missingSandbox(kind = "auto") {
  if (kind === "none") return undefined;
  if (process.platform === "darwin") return kind === "bwrap" ? "bubblewrap runs only on Linux" : undefined;
  if (!works("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true")) {
    return "bubblewrap is missing or cannot create namespaces";
  }
  return undefined;
}

/** `test`, skipped with the reason where `missing` gives one. In CI nothing is skipped, so it fails instead. */
export function testUnless(missing) {
  return test.extend({
    requirement: [
      async ({ skip }, use) => {
        skip(Boolean(missing) && !process.env.CI, missing);
        await use(undefined);
      },
      { auto: true },
    ],
  });
}

/** `test` for what needs this machine's default sandbox. */
export const sandboxTest = testUnless(missingSandbox());
