import type { UndoEdit } from "../agents/replies.ts";
import { allOf } from "../config/all-of.ts";
import type { FileChange } from "../git/change.ts";
import type { Checker, Trial } from "./checker.ts";
import { excerpt } from "./output.ts";
import type { PathRules } from "./paths.ts";
import { addsInlineTests, compareSource } from "./policy.ts";
import { runRed } from "./red.ts";
import type { Workshop } from "./workshop.ts";

/** A commit's claim to fix something. */
export interface Claim extends Omit<Trial, "purpose"> {
  changes: FileChange[];
  /** The behaviour is already right, and the change adds the test that holds it. */
  pin: boolean;
  undo: UndoEdit[];
  /** It is no feature, so a test of new files alone says nothing about its edits to old ones. */
  mendsOldCode?: boolean;
}

export type Proof =
  /** `undo` holds the edits that were used, if any. */
  | { kind: "red-green" | "pin"; tests: string[]; red: string; undo: UndoEdit[] }
  /** Nothing shows that the change is needed. `inPart`: its new files are, and its other edits are not. */
  | { kind: "unproven"; reason: string; inPart?: true }
  /** Its own tests do not pass. */
  | { kind: "failing"; reason: string };

export type Judging = Workshop & { checker: Checker };

/** How a claim is put to the test. */
export interface Method {
  kind: "red-green" | "pin";
  /** The arguments for loop/test.sh. */
  files: string[];
  /** What the red run takes out, unless it goes by the undo edits. */
  fix: FileChange[];
  byUndo: boolean;
}

/** Runs the same command on the same test files, without the fix and with it. */
export async function prove(judging: Judging, claim: Claim): Promise<Proof> {
  const method = chooseMethod(claim, judging.rules);
  if ("refusal" in method) return { kind: "unproven", reason: method.refusal };
  const [green, proof] = await allOf(
    judging.checker.test({ ...claim, purpose: "green" }, method.files),
    runRed(judging, claim, method),
  );
  if (green.result === "passed") return proof;
  const reason = `The tests fail with the change in place, on a fresh checkout:\n${excerpt(green.output, 2500)}`;
  return { kind: "failing", reason };
}

export function chooseMethod(claim: Claim, rules: PathRules): Method | { refusal: string } {
  const { testSide, inline, fixSide, tests } = splitChange(claim.changes, rules);
  if (testSide.every((change) => change.status === "deleted") && inline.length === 0)
    return { refusal: "The change has no test. Add one that fails without the fix." };

  const code = fixSide.filter(({ path, oldPath }) => [path, oldPath].some((each) => rules.roleOf(each) !== "docs"));
  const onlyAddsTests = (change: FileChange): boolean =>
    inline.includes(change) && compareSource(change.path, change.before, change.after).sameCode;
  const isPin = claim.pin && code.every(onlyAddsTests);
  if (claim.pin && !isPin && inline.length > 0)
    return { refusal: "A pin adds tests and nothing else, and this change alters the code around them." };
  const byUndo = isPin || (inline.length > 0 && (claim.undo.length > 0 || tests.length === 0));
  return {
    kind: isPin ? "pin" : "red-green",
    files: byUndo ? [...tests, ...inline.map((change) => change.path)] : tests,
    // Prose stays beside code, or a test that reads the changelog would prove any code at all.
    fix: code.length > 0 ? code : fixSide,
    byUndo,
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
