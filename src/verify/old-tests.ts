import { allOf } from "../config/all-of.ts";
import { readCommit } from "../git/commits.ts";
import { editTree, entriesFor, writeCommit } from "../git/store.ts";
import { testsPassed } from "./checker.ts";
import type { Objection } from "./policy.ts";
import { type Claim, type Judging, splitChange } from "./proof.ts";

/** Runs the tests that a change touched, as they were before it, against its code. */
export async function checkOldTests({ store, rules, checker }: Judging, claim: Claim): Promise<Objection[]> {
  const { testSide, fixSide } = splitChange(claim.changes, rules);
  const edited = testSide.filter(({ status, id, oldId }) => status !== "added" && id !== oldId);
  if (edited.length === 0) return [];

  // An old test imports a renamed file by its old name, and must find the new code there.
  const aliases = fixSide.flatMap(({ status, oldPath, mode, id }) =>
    status === "renamed" ? [{ path: oldPath, mode, id }] : [],
  );
  const tree = await editTree(store, claim.commit.tree, [...entriesFor(testSide, "old"), ...aliases]);
  const paths = edited.map((change) => change.oldPath);
  // Any test may depend on a fixture, so then the whole gate runs.
  const files = paths.every((path) => rules.roleOf(path) === "test") ? paths : [];
  const commit = await writeCommit(store, { ...claim.commit, tree });
  const parent = await readCommit(store.git, claim.commit.parent);
  const breaks = async (some: string[]): Promise<boolean> => {
    if (testsPassed(await checker.test({ ...claim, commit, purpose: "old-tests" }, some))) return false;
    const before = parent && (await checker.test({ ...claim, commit: parent, purpose: "old-tests-before" }, some));
    if (before?.result !== "failed") return true;
    // One file that was failing already must not excuse the others.
    return some.length > 1 && (await allOf(...some.map((file) => breaks([file])))).includes(true);
  };
  if (!(await breaks(files))) return [];

  const names = paths.slice(0, 5).map((path) => JSON.stringify(path));
  const text = `The old form of ${names.join(", ")} no longer passes with this change.`;
  return [{ kind: "old-tests", effect: "hold", text }];
}
