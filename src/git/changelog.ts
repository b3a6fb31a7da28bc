import { posix } from "node:path";
import type { FileChange } from "./change.ts";
import { fingerprintOf } from "./fingerprint.ts";

const NAMES = ["Changelog", "Changes", "History", "News"].flatMap((word) => [
  word.toUpperCase(),
  ...[word, word.toUpperCase(), word.toLowerCase()].flatMap((stem) => [".md", ".rst", ".txt"].map((end) => stem + end)),
]);

/** Where every task adds a line at the same place, a rebase keeps both lines instead of sending each task back. */
export const CHANGELOG_ATTRIBUTES = NAMES.map((name) => `${name} merge=union\n`).join("");

/** Whether a rebased diff is still the vetted one. Only new changelog lines may move, or turn out to be there already. */
export function isSameDiff(vetted: FileChange[], rebased: FileChange[]): boolean {
  const entries = new Map(vetted.filter(isEntry).map((change) => [change.path, change]));
  const rest = (changes: FileChange[]): string => fingerprintOf(changes.filter(({ path }) => !entries.has(path)));
  const addsNothingNew = (change: FileChange): boolean => {
    const lines = new Set(entries.get(change.path)?.added.map(({ text }) => text));
    return isEntry(change) && change.added.every(({ text }) => text.trim() === "" || lines.has(text));
  };
  return (
    rebased.length > 0 &&
    rest(vetted) === rest(rebased) &&
    rebased.filter(({ path }) => entries.has(path)).every(addsNothingNew)
  );
}

export function isChangelog(path: string): boolean {
  return NAMES.includes(posix.basename(path));
}

function isEntry({ path, oldPath, mode, content, removed }: FileChange): boolean {
  const isPlain = path === oldPath && mode === "100644" && content === "text";
  return isPlain && removed.length === 0 && isChangelog(path);
}
