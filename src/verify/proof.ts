import type { UndoEdit } from "../agents/replies.ts";
import { allOf } from "../config/all-of.ts";
import type { FileChange } from "../git/change.ts";
import { editTree, entriesFor, writeCommit } from "../git/store.ts";
import type { Checker, Trial } from "./checker.ts";
import { excerpt } from "./output.ts";
import type { PathRules } from "./paths.ts";
import { addsInlineTests, compareSource } from "./policy.ts";
import { applyUndo } from "./undo.ts";
import type { Workshop } from "./workshop.ts";

/** A commit's claim to fix something. */
export interface Claim extends Omit<Trial, "purpose"> {
  changes: FileChange[];
  /** The behaviour is already right, and the change adds the test that holds it. */
  pin: boolean;
  undo: UndoEdit[];
}

export type Proof =
  /** `undo` holds the edits that were used, if any. */
  | { kind: "red-green" | "pin"; tests: string[]; red: string; undo: UndoEdit[] }
  /** Nothing shows that the change is needed. */
  | { kind: "unproven"; reason: string }
  /** Its own tests do not pass. */
  | { kind: "failing"; reason: string };

export type Judging = Workshop & { checker: Checker };

/** Runs the same command on the same test files, without the fix and with it. */
export async function prove({ store, rules, checker }: Judging, claim: Claim): Promise<Proof> {
  const { testSide, inline, fixSide, tests } = splitChange(claim.changes, rules);
  if (testSide.every((change) => change.status === "deleted") && inline.length === 0) {
    return { kind: "unproven", reason: "The change has no test. Add one that fails without the fix." };
  }

  const keepsBehaviour = (change: FileChange): boolean =>
    inline.includes(change)
      ? compareSource(change.path, change.before, change.after).sameCode
      : [change.path, change.oldPath].every((path) => rules.roleOf(path) === "docs");
  const isPin = claim.pin && fixSide.every(keepsBehaviour);
  if (claim.pin && !isPin && inline.length > 0) {
    return {
      kind: "unproven",
      reason: "A pin adds tests and nothing else, and this change alters the code around them.",
    };
  }
  const needsUndo = isPin || (inline.length > 0 && (claim.undo.length > 0 || tests.length === 0));
  const files = needsUndo ? [...tests, ...inline.map((change) => change.path)] : tests;
  const green = checker.test({ ...claim, purpose: "green" }, files);
  const red = (async () => {
    const without = needsUndo
      ? await applyUndo({ store, rules }, claim, isPin)
      : fixSide.length > 0
        ? { tree: await editTree(store, claim.commit.tree, entriesFor(fixSide, "old")) }
        : {
            refusal:
              "The change has tests but no fix, so its tests show nothing. Fix the behaviour that the spec describes.",
          };
    if ("refusal" in without) return without;
    const commit = await writeCommit(store, { ...claim.commit, tree: without.tree });
    return checker.test({ ...claim, commit, purpose: "red" }, files);
  })();

  const [withFix, withoutFix] = await allOf(green, red);
  if (withFix.result !== "passed") {
    return {
      kind: "failing",
      reason: `The tests fail with the change in place, on a fresh checkout:\n${excerpt(withFix.output, 2500)}`,
    };
  }
  if ("refusal" in withoutFix) return { kind: "unproven", reason: withoutFix.refusal };
  if (withoutFix.result === "passed") {
    const advice = "Write a test that fails on the old behaviour, where the test command finds it.";
    return { kind: "unproven", reason: `The test passes without the fix, so it proves nothing. ${advice}` };
  }
  if (withoutFix.result === "broken") {
    const advice = "A time-out is not a failure: give the test a limit of its own, so that it fails.";
    return { kind: "unproven", reason: `Without the fix the test never ended. ${advice}` };
  }
  return {
    kind: isPin ? "pin" : "red-green",
    tests: files,
    red: excerpt(withoutFix.output, 4000),
    undo: needsUndo ? claim.undo : [],
  };
}

export interface Split {
  /** Tests and their fixtures, which stay when the fix is taken out. */
  testSide: FileChange[];
  fixSide: FileChange[];
  /** Source files that gain tests. */
  inline: FileChange[];
  /** The arguments for loop/test.sh. */
  tests: string[];
}

export function splitChange(changes: FileChange[], rules: PathRules): Split {
  const isTestSide = (path: string): boolean => ["test", "fixture"].includes(rules.roleOf(path));
  const testSide = changes.filter((change) => isTestSide(change.path) && isTestSide(change.oldPath));
  const fixSide = changes.filter((change) => !testSide.includes(change));
  const tests = testSide.filter((change) => change.status !== "deleted" && rules.roleOf(change.path) === "test");
  return { testSide, fixSide, inline: fixSide.filter(addsInlineTests), tests: tests.map((change) => change.path) };
}
