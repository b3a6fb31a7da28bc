import { expect, test } from "vitest";
import { openRepo } from "../../src/git/repo.ts";
import { openStore } from "../../src/git/store.ts";
import { findUnmerged } from "../../src/git/unmerged.ts";
import { commitFiles, git, gitRepo, scratchDir } from "../support/scratch.ts";

const trailers = "\n\nLoop-Milestone: patrol-1\nLoop-Task: T1";
const squash = (run, what, message = "Squashed") => [run("merge", "--squash", what), run("commit", "-m", message)];

test.each<[string, (run, change) => unknown, string[]]>([
  ["nothing merged", () => {}, ["one", "two", "undo one"]],
  ["a merge", (run) => run("merge", "--no-edit", "loop"), []],
  ["a rebase", (run) => run("cherry-pick", "main..loop"), []],
  ["a squash", (run) => squash(run, "loop"), []],
  ["a squash whose lines changed again", (run, change) => [squash(run, "loop"), change({ b: "3\n" })], []],
  ["a squash of the first two", (run) => squash(run, "loop~1"), ["undo one"]],
  ["a merge of the first", (run) => run("merge", "--no-edit", "loop~2"), ["two", "undo one"]],
  ["a pick of the only one that leaves a trace", (run) => run("cherry-pick", "loop~1"), []],
  [
    "a pick of the second of two",
    (run) => [run("branch", "-f", "loop", "loop~1"), run("cherry-pick", "loop")],
    ["one"],
  ],
  [
    "an edited squash with its trailers",
    (_, change) => change({ a: "edited\n" }, `Squashed${trailers}`),
    ["two", "undo one"],
  ],
  ["other changes to the same files", (_, change) => change({ a: "0\nmore\n", b: "9\n" }), ["one", "two", "undo one"]],
])("%s, after the default branch has moved on", async (_, merge, expected) => {
  const dir = gitRepo({ a: "0\n", b: "0\n" });
  const run = (...args) => git(dir, ...args);
  const base = run("rev-parse", "HEAD");
  run("switch", "-c", "loop");
  commitFiles(dir, { a: "1\n" }, `one${trailers}`);
  commitFiles(dir, { b: "2\n" }, "two");
  commitFiles(dir, { a: "0\n" }, "undo one");
  run("switch", "main");
  commitFiles(dir, { c: "before\n" });
  merge(run, (files, message) => commitFiles(dir, files, message));
  const trunk = commitFiles(dir, { c: "after\n" });

  const left = await findUnmerged(
    await openStore(await openRepo(dir), scratchDir()),
    base,
    run("rev-parse", "loop"),
    trunk,
  );
  expect(left.map(({ message }) => message.split("\n")[0])).toEqual(expected);
});
