import { decodeBytes, encodeBytes } from "../git/bytes.ts";
import { editTree, readFile, type TreeEntry, writeBlob } from "../git/store.ts";
import { compareSource } from "./policy.ts";
import type { Claim } from "./proof.ts";
import type { Workshop } from "./workshop.ts";

/** The commit's tree with the behaviour edited out, or what the builder must correct. */
export async function applyUndo(
  { store, rules }: Pick<Workshop, "store" | "rules">,
  { commit, changes, undo }: Claim,
  isPin: boolean,
): Promise<{ tree: string } | { refusal: string }> {
  if (undo.length === 0) {
    return {
      refusal:
        'Paths cannot separate these tests from the behaviour. Give "undo" edits that remove the behaviour and keep the tests.',
    };
  }
  const entries: TreeEntry[] = [];
  for (const [path, edits] of groupByPath(undo)) {
    const refuse = (why: string): { refusal: string } => ({
      refusal: `The undo edit of ${JSON.stringify(path)} is refused: ${why}.`,
    });
    if (rules.roleOf(path) !== "source" || rules.protectedAs(path))
      return refuse("undo edits change source code only, never tests or settings");
    if (!isPin && !changes.some((change) => change.path === path)) return refuse("the fix did not change that file");
    const file = path.includes("\0") ? undefined : await readFile(store, commit.tree, path);
    if (!file) return refuse("there is no such file");

    const original = decodeBytes(file.bytes);
    let text = original;
    for (const edit of edits) {
      const lineEnd = text.includes("\r\n") && !text.includes(edit.find) ? "\r\n" : "\n";
      const parts = text.split(edit.find.replaceAll("\n", lineEnd));
      if (parts.length !== 2) return refuse(`"find" must occur exactly once, and it occurs ${parts.length - 1} times`);
      text = parts.join(edit.replace.replaceAll("\n", lineEnd));
    }
    if (!compareSource(path, original, text).sameTests)
      return refuse("it changes the tests in that file, which must stay as they are");
    entries.push({ path, mode: file.mode, id: await writeBlob(store, encodeBytes(text)) });
  }
  return { tree: await editTree(store, commit.tree, entries) };
}

function groupByPath(undo: Claim["undo"]): Map<string, Claim["undo"]> {
  const groups = new Map<string, Claim["undo"]>();
  for (const edit of undo) {
    const path = edit.path.replace(/^\.\//, "");
    groups.set(path, [...(groups.get(path) ?? []), edit]);
  }
  return groups;
}
