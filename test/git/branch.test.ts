import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitsBetween, findTip, moveBranch } from "../../src/git/branch.ts";
import { openRepo } from "../../src/git/repo.ts";
import { commitFiles, git, gitRepo, scratchDir, writeFiles } from "../support/scratch.ts";

async function branchAndCommit() {
  const dir = gitRepo({ "a.txt": "a" });
  const from = commitFiles(dir, { "a.txt": "b" });
  git(dir, "branch", "loop/x");
  const to = commitFiles(dir, { "new.txt": "ours" });
  const move = async () => moveBranch(await openRepo(dir), "loop/x", from, to);
  return { dir, from, to, move };
}

test("every move of a branch is seen at once, whether its ref is loose, packed or gone", async () => {
  const { dir, from, to } = await branchAndCommit();
  const repo = await openRepo(dir);
  const base = git(dir, "rev-parse", "main~2");
  const seen = async () => {
    const tip = await findTip(repo, "loop/x");
    return tip && (await commitsBetween(repo, base, tip.id)).map(({ id }) => id);
  };
  expect([await seen(), await seen()]).toEqual([[from], [from]]);
  git(dir, "branch", "-f", "loop/x", to);
  expect(await seen()).toEqual([from, to]);
  git(dir, "branch", "-f", "loop/x", from);
  git(dir, "pack-refs", "--all");
  expect(await seen()).toEqual([from]);
  git(dir, "branch", "-f", "loop/x", base);
  expect(await seen()).toEqual([]);
  expect((await findTip(repo, "main"))?.id).toBe(to);
  git(dir, "branch", "-D", "loop/x");
  expect(await seen()).toBeUndefined();
});

test("a branch that a person has moved stays where it is", async () => {
  const { dir, move } = await branchAndCommit();
  git(dir, "branch", "-f", "loop/x", "main~2");
  expect(await move()).toBe(false);
  expect(git(dir, "rev-parse", "loop/x")).toBe(git(dir, "rev-parse", "main~2"));
});

test("N10: an untracked file in the way is not overwritten", async () => {
  const { dir, move } = await branchAndCommit();
  git(dir, "switch", "-q", "loop/x");
  writeFiles(dir, { "new.txt": "theirs" });
  await expect(move()).rejects.toThrow(/Could not move loop\/x.*new\.txt/s);
  expect(readFileSync(join(dir, "new.txt"), "utf8")).toBe("theirs");
});

test.each(["main checkout", "linked worktree"])("N10: a rebase in the %s keeps the branch still", async (where) => {
  const { dir, from, move } = await branchAndCommit();
  const folder = where === "main checkout" ? dir : join(scratchDir(), "linked");
  if (folder === dir) git(dir, "switch", "-q", "loop/x");
  else git(dir, "worktree", "add", "-q", folder, "loop/x");
  expect(() => git(folder, "rebase", "--exec", "false", "HEAD~")).toThrow();

  await expect(move()).rejects.toThrow("loop/x is being rebased");
  expect(git(dir, "rev-parse", "loop/x")).toBe(from);
  git(folder, "rebase", "--continue");
  expect(await move()).toBe(true);
});
