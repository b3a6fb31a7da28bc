import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../config/errors.ts";
import { encodeBytes } from "./bytes.ts";
import type { FileChange } from "./change.ts";
import { CHANGELOG_ATTRIBUTES } from "./changelog.ts";
import type { Commit } from "./commits.ts";
import type { Repo } from "./repo.ts";
import { type Git, gitIn, NO_HOOKS } from "./run.ts";

/**
 * The repository's objects, seen through a git folder of the runner's own. No setting of the user's or of an agent's
 * applies here, so nothing that a candidate holds can select a filter, a merge driver or a hook.
 */
export interface Store {
  repo: Repo;
  scratch: string;
  git: Git;
  /** The same git, with a work tree and an index. */
  gitFor(dir: string, index: string): Git;
}

/** A path's new content in a tree. A mode of all zeros removes the path. */
export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

const IDENTITY = { NAME: "maintainer-loop", EMAIL: "maintainer-loop@localhost" };

export async function openStore(repo: Repo, scratch: string): Promise<Store> {
  const gitDir = join(scratch, "store.git");
  const plain = {
    ...Object.fromEntries(
      Object.keys(process.env).flatMap((name) => (name.startsWith("GIT_") ? [[name, undefined]] : [])),
    ),
    ...Object.fromEntries(
      Object.entries(IDENTITY).flatMap(([key, value]) => [
        [`GIT_AUTHOR_${key}`, value],
        [`GIT_COMMITTER_${key}`, value],
      ]),
    ),
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
  };
  const settings = ["core.attributesFile=/dev/null", "core.excludesFile=/dev/null", ...largeFileSettings(repo)];
  const flags = [...NO_HOOKS, ...settings.flatMap((setting) => ["-c", setting])];
  await gitIn(scratch, plain).text([
    "init",
    "-q",
    "--bare",
    "--template=",
    `--object-format=${repo.objectFormat}`,
    gitDir,
  ]);

  mkdirSync(join(gitDir, "info"));
  writeFileSync(join(gitDir, "info/attributes"), CHANGELOG_ATTRIBUTES);

  const shallow = join(repo.gitDir, "shallow");
  const env = {
    ...plain,
    GIT_DIR: gitDir,
    GIT_OBJECT_DIRECTORY: repo.objectDir,
    GIT_SHALLOW_FILE: existsSync(shallow) ? shallow : undefined,
  };
  return {
    repo,
    scratch,
    git: gitIn(scratch, env, flags),
    gitFor: (dir, index) => gitIn(dir, { ...env, GIT_WORK_TREE: dir, GIT_INDEX_FILE: index }, flags),
  };
}

// Git LFS, from the local store only: the fixed URL keeps a candidate's .lfsconfig from naming a server.
function largeFileSettings({ gitDir }: Repo): string[] {
  const storage = join(gitDir, "lfs");
  if (!existsSync(join(storage, "objects"))) return [];
  const offline = ["lfs.url=file:///dev/null", "lfs.skipdownloaderrors=true"];
  return ["filter.lfs.process=git-lfs filter-process", `lfs.storage=${storage}`, ...offline];
}

export async function editTree(store: Store, tree: string, entries: TreeEntry[]): Promise<string> {
  const index = join(store.scratch, `${randomUUID()}.index`);
  const env = { GIT_INDEX_FILE: index };
  const input = encodeBytes(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join(""));
  try {
    await store.git.text(["read-tree", tree], { env });
    await store.git.text(["update-index", "-z", "--index-info"], { env, input });
    return await store.git.text(["write-tree"], { env });
  } finally {
    rmSync(index, { force: true });
  }
}

export function writeBlob(store: Store, content: string | Buffer): Promise<string> {
  return store.git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input: content });
}

/** The regular file at `path` in a tree. */
export async function readFile(
  store: Store,
  tree: string,
  path: string,
): Promise<{ mode: string; bytes: Buffer } | undefined> {
  const entry = await store.git.maybe(["ls-tree", "-z", tree, "--", path], { env: { GIT_LITERAL_PATHSPECS: "1" } });
  const [, mode, id, found] = entry?.match(/^(100\d+) blob (\w+)\t([^\0]*)/) ?? [];
  return mode && id && found === path ? { mode, bytes: await store.git.bytes(["cat-file", "blob", id]) } : undefined;
}

/** An unsigned commit in the runner's name, for work that is not on the branch. */
export async function writeCommit(store: Store, commit: Omit<Commit, "id">): Promise<Commit> {
  const id = await store.git.text(["commit-tree", "-p", commit.parent, commit.tree], { input: commit.message });
  return { ...commit, id };
}

export type Rebased = { kind: "clean"; tree: string } | { kind: "conflict"; paths: string[] };

/** The tree that cherry-picking `commit` onto `onto` would give, without a checkout. */
export async function rebaseTree(store: Store, commit: Commit, onto: Commit): Promise<Rebased> {
  if (commit.parent === onto.id) return { kind: "clean", tree: commit.tree };
  // With one parent in common, that parent is the merge base, whatever happened to the history between.
  const sibling = await writeCommit(store, { tree: onto.tree, parent: commit.parent, message: "sibling" });
  const merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", sibling.id, commit.id];
  const { code, stdout, stderr } = await store.git.attempt(merge);
  const [tree, ...paths] = stdout.toString().split("\0").filter(Boolean);
  if (!tree) throw new LoopError(`git merge-tree failed: ${stderr}\nIt needs git 2.38 or later.`);
  return code === 0 ? { kind: "clean", tree } : { kind: "conflict", paths };
}

/** The entries that apply these changes to a tree (`new`), or take them back (`old`). */
export function entriesFor(
  changes: Pick<FileChange, "path" | "oldPath" | "mode" | "oldMode" | "id" | "oldId">[],
  side: "old" | "new",
): TreeEntry[] {
  const sides = changes.map(({ path, mode, id, oldPath, oldMode, oldId }) => {
    const [before, after] = [
      { path: oldPath, mode: oldMode, id: oldId },
      { path, mode, id },
    ];
    return side === "new" ? { from: before, to: after } : { from: after, to: before };
  });
  const vacated = sides.flatMap(({ from, to }) => (from.path === to.path ? [] : [{ ...from, mode: "000000" }]));
  return [...vacated, ...sides.map(({ to }) => to)];
}
