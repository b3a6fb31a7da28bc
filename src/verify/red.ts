import { allOf } from "../config/all-of.ts";
import type { FileChange } from "../git/change.ts";
import { editTree, entriesFor, type TreeEntry, writeCommit } from "../git/store.ts";
import { failedToBuild } from "./build-failure.ts";
import { type ScriptRun, testsPassed } from "./checker.ts";
import { excerpt } from "./output.ts";
import type { Claim, Judging, Method, Proof } from "./proof.ts";
import { applyUndo } from "./undo.ts";

/** The half of a proof that takes the fix out, and must see the tests fail. */
export async function runRed(judging: Judging, claim: Claim, { kind, files, fix, byUndo }: Method): Promise<Proof> {
  const { store, checker } = judging;
  const run = async (tree: string, purpose: string): Promise<ScriptRun> =>
    checker.test({ ...claim, commit: await writeCommit(store, { ...claim.commit, tree }), purpose }, files);
  const edit = (entries: TreeEntry[]): Promise<string> => editTree(store, claim.commit.tree, entries);

  if (!byUndo && fix.length === 0) {
    return unproven(
      "The change has tests but no fix, so its tests show nothing. Fix the behaviour that the spec describes.",
    );
  }
  const without = byUndo
    ? await applyUndo(judging, claim, kind === "pin")
    : { tree: await edit(entriesFor(fix, "old")) };
  if ("refusal" in without) return unproven(without.refusal);
  const [red, withNewPaths] = await allOf(
    run(without.tree, "red"),
    claim.mendsOldCode && !byUndo && mixesOldAndNew(fix)
      ? edit(oldCodeAtEveryPath(fix)).then((tree) => run(tree, "new-paths"))
      : undefined,
  );

  if (testsPassed(red)) {
    const advice = "Write a test that fails on the old behaviour, where the test command finds it.";
    return unproven(`The test passes without the fix, so it proves nothing. ${advice}`);
  }
  if (red.result === "broken" || withNewPaths?.result === "broken") {
    const advice = "A time-out is not a failure: give the test a limit of its own, so that it fails.";
    return unproven(`Without the fix the test never ended. ${advice}`);
  }
  if (
    byUndo &&
    failedToBuild(
      red.output,
      claim.undo.map(({ path }) => path),
    )
  ) {
    const advice = "Give edits that bring the faulty behaviour back and still compile.";
    return unproven(
      `The undo edits break the build, which any test would notice. ${advice}\n${excerpt(red.output, 1500)}`,
    );
  }
  if (withNewPaths && testsPassed(withNewPaths)) {
    const reason =
      "The test fails only while a new or renamed file is missing, and passes without the edits to existing code. " +
      "Test the fault through the code that had it.";
    return { kind: "unproven", reason, inPart: true };
  }
  return { kind, tests: files, red: excerpt(red.output, 4000), undo: byUndo ? claim.undo : [] };
}

function unproven(reason: string): Proof {
  return { kind: "unproven", reason };
}

/** Then a mere import of the new path is red, and would vouch for edits that no test looks at. */
function mixesOldAndNew(fix: FileChange[]): boolean {
  return (
    fix.some(({ status }) => status === "added" || status === "renamed") &&
    fix.some(({ status, id, oldId }) => status !== "added" && id !== oldId)
  );
}

/** New files stay, and a renamed one has its old content under both names. */
function oldCodeAtEveryPath(fix: FileChange[]): TreeEntry[] {
  return fix.flatMap(({ status, path, oldPath, oldMode, oldId }) =>
    status === "added" ? [] : [path, oldPath].map((each) => ({ path: each, mode: oldMode, id: oldId })),
  );
}
