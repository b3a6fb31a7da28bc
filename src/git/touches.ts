import { decodeBytes } from "./bytes.ts";
import { hasBlob, UNREPLACED } from "./diff.ts";
import type { Git } from "./run.ts";

/** A path that a commit changed. */
export interface Touch {
  commit: string;
  path: string;
  /** The new content's id; undefined if the path was deleted or is a submodule. */
  blob: string | undefined;
  parentBlobs: string[];
  verb: "added" | "deleted" | "changed";
}

/** What commits changed. Each item is a commit, then the parent to compare with; a merge alone gives its own edits. */
export async function touchesOf(git: Git, commits: string[]): Promise<Touch[]> {
  if (commits.length === 0) return [];
  const flags = [
    "--stdin",
    "-r",
    "-z",
    "-c",
    "--raw",
    "--root",
    "--no-abbrev",
    "--no-renames",
    "--ignore-submodules=none",
  ];
  const options = { input: `${commits.join("\n")}\n`, env: UNREPLACED };
  const fields = decodeBytes(await git.bytes(["diff-tree", ...flags], options))
    .split("\0")
    .values();
  const touches: Touch[] = [];
  let commit = "";
  for (const field of fields) {
    const sides = field.lastIndexOf(":") + 2;
    if (!field.startsWith(":")) {
      commit = field;
      continue;
    }
    const words = field.slice(sides - 1).split(" ");
    const blobs = words.slice(sides, sides * 2).map((id, side) => (hasBlob(words[side] ?? "") ? id : undefined));
    const verb = ({ A: "added", D: "deleted" } as const)[words.at(-1) ?? ""] ?? "changed";
    const parentBlobs = blobs.slice(0, -1).filter((id) => id !== undefined);
    touches.push({ commit, path: fields.next().value ?? "", blob: blobs.at(-1), parentBlobs, verb });
  }
  return touches;
}
