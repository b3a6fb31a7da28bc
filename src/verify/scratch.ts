import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import { removeTree } from "../config/remove-tree.ts";
import { readText } from "../config/text-file.ts";
import type { Repo } from "../git/repo.ts";
import { openStore, type Store } from "../git/store.ts";
import type { Places } from "../sandbox/sandbox.ts";
import { isAlive, processMark } from "../state/lock.ts";

/** This repository's folder in the user's cache. Everything in it is disposable. */
export function cacheDirOf(repo: Repo): string {
  const name = createHash("sha256").update(repo.root).digest("hex").slice(0, 12);
  return join(envPaths("maintainer-loop", { suffix: "" }).cache, name);
}

/** Runs `use` with a store whose scratch folder is removed afterwards. */
export async function withStore<Result>(repo: Repo, use: (store: Store) => Promise<Result>): Promise<Result> {
  mkdirSync(cacheDirOf(repo), { recursive: true, mode: 0o700 });
  const scratch = realpathSync(mkdtempSync(join(cacheDirOf(repo), `run.${processMark()}.`)));
  try {
    return await use(await openStore(repo, scratch));
  } finally {
    // A workspace that is still here holds a draft that could not be saved, which the next run adopts.
    if (unsavedWorkspaces(scratch).length === 0) await removeTree(scratch);
  }
}

/** The scratch folders of processes that were killed. */
export function abandonedScratch(repo: Repo): string[] {
  const names = readdirSync(cacheDirOf(repo)).filter((name) => name.startsWith("run."));
  return names.flatMap((name) => (isAlive(name.split(".")[1] ?? "") ? [] : [join(cacheDirOf(repo), name)]));
}

/** Stands in a builder's checkout folder for as long as its work exists nowhere else. */
export const UNSAVED = "unsaved.json";

export function unsavedWorkspaces(scratch: string): string[] {
  const folders = existsSync(scratch) ? readdirSync(scratch).map((name) => join(scratch, name)) : [];
  return folders.filter((folder) => existsSync(join(folder, UNSAVED)));
}

export function placesOf(repo: Repo, scratch: string = cacheDirOf(repo)): Places {
  const objectDirs = new Set([repo.objectDir]);
  for (const dir of objectDirs) {
    const alternates = readText(join(dir, "info/alternates"))?.split("\n") ?? [];
    for (const path of alternates)
      if (/^[^#]/.test(path)) objectDirs.add(path.startsWith("/") ? path : join(dir, path));
  }
  return { root: repo.root, gitDir: repo.gitDir, objectDirs: [...objectDirs], scratch };
}
