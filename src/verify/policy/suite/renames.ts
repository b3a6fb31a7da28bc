import { posix } from "node:path";
import type { FileChange } from "../../../git/change.ts";
import type { PathRules } from "../../paths.ts";

export type Speller = (words: string[]) => string[];

/** Gives a renamed file's old and new name one spelling, so that code which only follows the rename is unchanged. */
export function speller(changes: FileChange[]): Speller {
  const renames = changes.filter(({ status }) => status === "renamed");
  if (renames.length === 0) return (words) => words;
  const names = new Map(renames.map(({ oldPath, path }) => [stemOf(oldPath), stemOf(path)]));
  const spell = (word: string): string =>
    word.replace(/^"(?:\.\.?\/)+/, '"').replace(/\b[A-Za-z_][\w-]*/g, (name) => names.get(name) ?? name);
  const spelled = new WeakMap<string[], string[]>();
  return (words) => {
    const result = spelled.get(words) ?? words.map(spell);
    spelled.set(words, result);
    return result;
  };
}

/** The names by which an import could reach code that the change has moved. */
export function movedNames(changes: FileChange[], rules: PathRules): Set<string> {
  const nameOf = (path: string): string =>
    /^(?:index|__init__)$/.test(stemOf(path)) ? posix.basename(posix.dirname(path)) : stemOf(path);
  return new Set(
    changes
      .filter(({ status, path }) => status === "renamed" || (status === "added" && rules.roleOf(path) === "source"))
      .map(({ path }) => nameOf(path)),
  );
}

function stemOf(path: string): string {
  return posix.basename(path).replace(/\..*/s, "");
}
