import { LoopError } from "../config/errors.ts";
import { decodeBytes } from "../git/bytes.ts";
import { readBlobs, UNREPLACED } from "../git/diff.ts";
import type { Site } from "./site.ts";

const MAX_FILE_BYTES = 1_000_000;
const MAX_FILES = 1000;

/** Texts by path. */
export type Files = Map<string, string>;

/** One commit's content. The checkout is never read: it may be dirty, or on another branch. */
export interface Tree {
  commit: string;
  /** The regular files whose paths match, but for test fixtures and vendored dependencies. */
  files(pattern: RegExp): Promise<Files>;
}

export function treeAt({ repo: { git }, rules }: Site, commit: string): Tree {
  let listing: Promise<Buffer> | undefined;
  const isForeign = (path: string): boolean =>
    !path.startsWith(".github/") &&
    (/test|fixture/.test(rules.roleOf(path)) || rules.protectedAs(path) === "installed dependencies");

  const files: Tree["files"] = async (pattern) => {
    listing ??= git.bytes(["ls-tree", "-r", "-l", "-z", commit], { env: UNREPLACED });
    const entries = decodeBytes(await listing)
      .split("\0")
      .flatMap((row) => {
        const [, id = "", size, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)/s.exec(row) ?? [];
        // A forged tree can hold "..", and these files are written out for the linters.
        const isWanted = path && pattern.test(path) && !path.split("/").includes("..") && !isForeign(path);
        return isWanted ? [{ id, path, size: Number(size) }] : [];
      });
    const large = entries.find(({ size }) => size > MAX_FILE_BYTES);
    if (large) throw new LoopError(`${large.path} has ${large.size} bytes, and the limit is ${MAX_FILE_BYTES}.`);
    if (entries.length > MAX_FILES)
      throw new LoopError(`There are ${entries.length} such files, and the limit is ${MAX_FILES}.`);
    const blobs = await readBlobs(
      git,
      entries.map(({ id }) => id),
    );
    return new Map(entries.map(({ id, path }) => [path, decodeBytes(blobs.get(id) ?? Buffer.of())]));
  };
  return { commit, files };
}
