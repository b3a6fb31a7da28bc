import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { removeTree } from "../config/remove-tree.ts";
import { overlay } from "./mounts.ts";
import { freshFolder } from "./paths.ts";

/** Tries one: it takes bubblewrap 0.11, Linux 5.11, and a scratch folder on a file system that can hold a layer. */
export async function overlaysWork(bwrap: string, scratch: string): Promise<boolean> {
  const dir = freshFolder(scratch, "overlay");
  const lower = join(dir, "lower");
  mkdirSync(join(lower, "folder"), { recursive: true });
  writeFileSync(join(lower, "folder/file"), "");
  // Replacing a folder needs extended attributes, which some file systems lack though the mount succeeds.
  const script = "rm -r folder && mkdir folder && test ! -e folder/file";
  const mounts = ["--ro-bind", "/", "/", ...overlay([lower], dir, lower), "--chdir", lower];
  try {
    await promisify(execFile)(bwrap, ["--unshare-all", ...mounts, "/bin/sh", "-c", script]);
    return true;
  } catch {
    return false;
  } finally {
    await removeTree(dir);
  }
}
