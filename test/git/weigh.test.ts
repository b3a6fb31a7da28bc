import { expect, test } from "vitest";
import { gitIn } from "../../src/git/run.ts";
import { findHugeCommit } from "../../src/git/weigh.ts";
import { commitFiles, git, gitRepo } from "../support/scratch.ts";

test("finds the one huge commit among many, and passes none against a base that it cannot read", async () => {
  const dir = gitRepo({ "a.txt": "a" });
  const base = git(dir, "rev-parse", "HEAD");
  const commits = [1, 2, 3, 500, 4].map((size) => commitFiles(dir, { "b.txt": "b".repeat(size) }));

  await expect(findHugeCommit(gitIn(gitRepo({})), commits, base, 100)).rejects.toThrow("ls-tree failed");
  expect(await findHugeCommit(gitIn(dir), commits, base, 100)).toBe(commits[3]);
  expect(await findHugeCommit(gitIn(dir), commits, base, 500)).toBeUndefined();
});
