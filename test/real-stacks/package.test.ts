import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { git, gitRepo, scratchDir } from "../support/scratch.ts";

/** The working tree as a fresh clone would have it. Packing here would rebuild the bundle under the other tests. */
function freshCopy() {
  const copy = scratchDir();
  const files = git(".", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(name))) cpSync(file, join(copy, file));
  return gitRepo({}, copy);
}

async function installAndRunDemo(source) {
  const cwd = scratchDir({ "package.json": "{}" });
  await execa("npm", ["install", "--prefer-offline", "--no-audit", source], { cwd });
  const env = { XDG_CACHE_HOME: join(cwd, "cache") };
  await execa("node_modules/.bin/maintainer-loop", ["demo", "--dir", "sample"], { cwd, env });
  expect(git(join(cwd, "sample"), "log", "main..loop/demo").match(/Loop-Proof: red-green/g)).toHaveLength(3);
}

test("the demo runs from a tarball", async () => {
  const cwd = freshCopy();
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
  const { stdout } = await execa("npm", ["pack", "--silent"], { cwd });
  await installAndRunDemo(join(cwd, stdout));
});

test("the demo runs from a git URL", () => installAndRunDemo(`git+file://${freshCopy()}`));
