import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { gitIn } from "../git/run.ts";

/** A glob that some file matches; with a pattern, that file's text matches it too. */
export type Clue = string | [glob: string, text: RegExp];

/** What a repository holds. Nothing in it is executed. */
export interface Survey {
  root: string;
  find(glob: string): string[];
  read(path: string): string;
  shows(clue: Clue): boolean;
}

const MAX_BYTES = 2_000_000;
const MAX_FILES_READ = 500;

export async function surveyRepository(root: string): Promise<Survey> {
  const list = async (...flags: string[]): Promise<string[]> =>
    (await gitIn(root).text(["ls-files", "-z", ...flags])).split("\0").filter(Boolean);
  // The scripts run on a clean checkout, where an untracked lockfile is missing.
  const tracked = await list();
  const files = tracked.length > 0 ? tracked : await list("--others", "--exclude-standard", "--exclude=node_modules");

  const find: Survey["find"] = (glob) => {
    const matches = picomatch(glob);
    return files.filter((file) => matches(file));
  };
  // Clues are ASCII, so a file in another encoding is no reason to stop.
  const read: Survey["read"] = (path) => {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_BYTES) return "";
    return new TextDecoder().decode(readFileSync(join(root, path))).replace(/\r\n?/g, "\n");
  };
  const shows: Survey["shows"] = (clue) =>
    typeof clue === "string"
      ? find(clue).length > 0
      : find(clue[0])
          .slice(0, MAX_FILES_READ)
          .some((file) => clue[1].test(read(file)));
  return { root, find, read, shows };
}
