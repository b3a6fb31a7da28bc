import { lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, messageOf } from "../config/errors.ts";
import { decodeBytes, encodeBytes } from "./bytes.ts";
import type { Checkout } from "./checkout.ts";
import type { Store } from "./store.ts";

export type Snapshot = { kind: "tree"; tree: string; nestedRepos: string[] } | { kind: "unusable"; reason: string };

const MAX_FILES = 5000;
const MAX_BYTES = 100_000_000;

/**
 * The tree that a dead sandbox left, without the `lent` paths. It uses plumbing only: `git add`, `status` and `diff`
 * enter nested repositories and run the filters that an agent configured there.
 */
export async function takeSnapshot(store: Store, checkout: Checkout, lent: string[]): Promise<Snapshot> {
  const git = store.gitFor(checkout.dir, checkout.index);
  const excludes = join(checkout.folder, "excludes");
  writeFileSync(excludes, lent.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}\n`).join(""));
  const list = async (args: string[]): Promise<string[]> => decodeBytes(await git.bytes(args)).split("\0");
  const update = async (flags: string[], paths: string[]): Promise<void> => {
    const input = encodeBytes(paths.map((path) => `${path}\0`).join(""));
    if (paths.length > 0) await git.bytes(["update-index", "-z", ...flags, "--stdin"], { input });
  };

  try {
    const [changes, others] = await Promise.all([
      list(["diff-files", "-z", "--name-status", "--ignore-submodules=all"]),
      list(["ls-files", "-z", "--others", "--exclude-standard", `--exclude-from=${excludes}`]),
    ]);
    const tracked = changes.flatMap((path, at) => (at % 2 ? [{ path, deleted: changes[at - 1] === "D" }] : []));
    const written = [
      ...tracked.flatMap(({ path, deleted }) => (deleted ? [] : [path])),
      ...others.filter((path) => path && !path.endsWith("/")),
    ];
    const excess = describeExcess(checkout.dir, written);
    if (excess) return { kind: "unusable", reason: excess };

    await update(
      ["--force-remove"],
      tracked.flatMap(({ path, deleted }) => (deleted ? [path] : [])),
    );
    await update(["--add", "--remove", "--replace"], written);
    const nestedRepos = others.filter((path) => path.endsWith("/"));
    return { kind: "tree", tree: await git.text(["write-tree"]), nestedRepos };
  } catch (error) {
    if (["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "")) throw error;
    return { kind: "unusable", reason: `The workspace holds something that git cannot store. ${messageOf(error)}` };
  }
}

function describeExcess(dir: string, paths: string[]): string | undefined {
  const advice = "Leave build output and downloads out of it.";
  if (paths.length > MAX_FILES) return `The change has ${paths.length} files, and the limit is ${MAX_FILES}. ${advice}`;
  const sizeOf = (path: string): number => lstatSync(encodeBytes(join(dir, path))).size;
  const bytes = paths.reduce((sum, path) => sum + sizeOf(path), 0);
  return bytes > MAX_BYTES
    ? `The changed files have ${bytes} bytes, and the limit is ${MAX_BYTES}. ${advice}`
    : undefined;
}
