import { expect, test } from "vitest";
import { pathRules } from "../../src/verify/paths.ts";
import { weighUnproven } from "../../src/verify/unproven.ts";

const rules = pathRules({ tests: [], protect: [] });
const edit = (path, before, after) => ({ status: "modified", content: "text", path, oldPath: path, before, after });
const page = edit("README.md", "teh\n", "the\n");
const comment = edit("src/a.js", "/** teh */\nf('a');\n", "/** the */\nf('a');\n");
const code = edit("src/a.js", "f('a');\n", "f('b');\n");

test.each([
  ["a page", "Typo in the docs", false, [page], "land"],
  ["a page, for a fault in the code", "It crashes", true, [page], "fail"],
  ["a page and code", "Typo in the docs", true, [page, code], "fail"],
  ["a maintainer's comment", "Typo in the docs", true, [page, comment], "land"],
  ["a stranger's comment", "Typo in the docs", false, [comment], "hold"],
  ["a comment, for a fault in the code", "It crashes", true, [comment], "fail"],
])("a bug fix without a test that changes %s", (_, title, trusted, changes: any, weight) => {
  const work: any = { kind: "bug", title, trusted, evidence: [{ path: "src/a.js" }] };
  expect(weighUnproven(work, changes, rules)).toBe(weight);
});
