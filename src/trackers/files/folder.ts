import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../../config/errors.ts";

export const ISSUES_FOLDER = ".loop/issues";
const MAX_FILES = 20_000;

/** Each issue's path from the root, by rising number. */
export function issuePaths(root: string): Map<number, string> {
  const folder = join(root, ISSUES_FOLDER);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  if (names.length > MAX_FILES) {
    throw new LoopError(`${ISSUES_FOLDER} has ${names.length} files, and the limit is ${MAX_FILES}. Move some away.`);
  }
  const paths = new Map<number, string>();
  // Editors leave hidden swap and lock files beside the one that they edit.
  for (const name of names.filter((name) => /^(?!readme\.)[^.~].*\.(?:md|markdown|md\.txt)$/i.test(name))) {
    const path = `${ISSUES_FOLDER}/${name}`;
    const number = Number(/^\d{1,9}(?=[-_. ])/.exec(name)?.[0]);
    if (!number) throw new LoopError(`${path} has no issue number. Rename it to <number>.md, counting from 1.`);
    if (paths.has(number))
      throw new LoopError(`${paths.get(number)} and ${path} are both issue ${number}. Rename one.`);
    paths.set(number, path);
  }
  return new Map([...paths].sort(([a], [b]) => a - b));
}
