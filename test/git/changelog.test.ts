import { expect, test } from "vitest";
import { isSameDiff } from "../../src/git/changelog.ts";
import { diffLines } from "../../src/git/line-diff.ts";

const edit = (path, before, after): any => ({
  ...{ status: "modified", path, oldPath: path, oldMode: "100644", mode: "100644", content: "text", before, after },
  ...diffLines(before, after),
});
const fix = edit("src/a.js", "0\n", "1\n");

test.each([
  ["an entry that moved", "a/CHANGELOG.md", "#\n", "#\nB\n", "#\nA\n", "#\nA\nB\n", true],
  ["a line that nobody vetted", "CHANGELOG.md", "#\n", "#\nB\n", "#\nA\n", "#\nA\nC\n", false],
  ["an entry that replaces another", "CHANGELOG.md", "#\n", "#\nB\n", "#\nA\n", "#\nB\n", false],
  ["an edit that became an addition", "CHANGELOG.md", "X\n", "B\n", "A\n", "A\nB\n", false],
  ["a line that moved in another file", "README.md", "#\n", "#\nB\n", "#\nA\n", "#\nA\nB\n", false],
])("a rebased diff with %s", (_, path, before, after, tip, rebased, isSame) => {
  expect(isSameDiff([fix, edit(path, before, after)], [fix, edit(path, tip, rebased)])).toBe(isSame);
});
