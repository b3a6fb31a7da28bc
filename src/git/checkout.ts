import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { removeTree } from "../config/remove-tree.ts";
import { decodeBytes, encodeBytes } from "./bytes.ts";
import { openRepo, type Repo } from "./repo.ts";
import type { Store } from "./store.ts";

/** Files on disk for one tree. The index lies outside `dir`, where nothing in the sandbox can reach it. */
export interface Checkout {
  dir: string;
  index: string;
  /** Holds both, and is all there is to delete. */
  folder: string;
}

/** A tree, and the commit that git inside the checkout takes for HEAD. */
export interface Version {
  id: string;
  tree: string;
}

export function checkoutAt(folder: string): Checkout {
  return { folder, dir: join(folder, "tree"), index: join(folder, "index") };
}

export async function createCheckout(store: Store, version: Version, folder?: string): Promise<Checkout> {
  const checkout = checkoutAt(folder ?? mkdtempSync(join(store.scratch, "checkout-")));
  writeGitFolder(store.repo, join(checkout.dir, ".git"));
  await moveCheckout(store, checkout, version);
  await fillSubmodules(store, checkout, store.repo);
  return checkout;
}

/** A second checkout that shares the first one's files by hard links. No job may be able to write to either. */
export function linkCheckout(store: Store, source: Checkout): Checkout {
  const checkout = checkoutAt(mkdtempSync(join(store.scratch, "checkout-")));
  const link = (path: string): void => {
    const [from, to] = [encodeBytes(join(source.dir, path)), encodeBytes(join(checkout.dir, path))];
    mkdirSync(to);
    for (const entry of readdirSync(from, { withFileTypes: true, encoding: "buffer" })) {
      const inner = join(path, decodeBytes(entry.name));
      const [old, next] = [encodeBytes(join(source.dir, inner)), encodeBytes(join(checkout.dir, inner))];
      if (entry.isSymbolicLink()) symlinkSync(readlinkSync(old, "buffer"), next);
      else if (!entry.isDirectory()) linkSync(old, next);
      else if (inner !== ".git") link(inner);
    }
  };
  link("");
  copyIndex(source.index, checkout.index);
  writeGitFolder(store.repo, join(checkout.dir, ".git"));
  return checkout;
}

/** Only for a checkout that holds nothing that git cannot see. Git replaces a file, and never writes through a link. */
export async function moveCheckout(store: Store, { dir, index }: Checkout, version: Version, env = {}): Promise<void> {
  await store.gitFor(dir, index).text(["read-tree", "-u", "--reset", version.tree], { env });
  writeFileSync(join(dir, ".git/HEAD"), `${version.id}\n`);
  copyIndex(index, join(dir, ".git/index"));
}

/** Git compares files by content while they are no older than the index, so a copy must not look newer. */
function copyIndex(from: string, to: string): void {
  const { atime, mtime } = statSync(from);
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

export function removeCheckout(checkout: Checkout): Promise<void> {
  return removeTree(checkout.folder);
}

export function hasSubmodules({ dir }: Checkout): boolean {
  return existsSync(join(dir, ".gitmodules"));
}

/** A repository of the job's own that borrows objects and shares nothing else: no config, hooks, refs or remotes. */
export function writeGitFolder(repo: Repo, gitDir: string): void {
  mkdirSync(join(gitDir, "objects/info"), { recursive: true });
  mkdirSync(join(gitDir, "refs"));
  writeFileSync(join(gitDir, "objects/info/alternates"), `${repo.objectDir}\n`);
  const format = repo.objectFormat === "sha1" ? "0" : `1\n[extensions]\nobjectformat = ${repo.objectFormat}`;
  writeFileSync(join(gitDir, "config"), `[core]\ntrustctime = false\nrepositoryformatversion = ${format}\n`);
  const shallow = join(repo.gitDir, "shallow");
  if (existsSync(shallow)) copyFileSync(shallow, join(gitDir, "shallow"));
}

/** Fills each submodule that the user has initialised, offline and as plain files. */
async function fillSubmodules(store: Store, checkout: Checkout, parent: Repo): Promise<void> {
  if (!hasSubmodules(checkout)) return;
  const entries = await store.gitFor(checkout.dir, checkout.index).text(["ls-files", "-z", "--stage"]);
  for (const [, id = "", path = ""] of entries.matchAll(/(?<=^|\0)160000 (\w+) 0\t([^\0]+)/g)) {
    if (!existsSync(join(parent.root, path, ".git"))) continue;
    const submodule = await openRepo(join(parent.root, path));
    const inner = { ...checkout, dir: join(checkout.dir, path), index: `${checkout.index}.inner` };
    const env = { GIT_OBJECT_DIRECTORY: submodule.objectDir };
    // A commit that the user has not fetched leaves the folder empty, and the gate says what is missing.
    const { code } = await store.gitFor(inner.dir, inner.index).attempt(["read-tree", "-u", "--reset", id], { env });
    if (code === 0) await fillSubmodules(store, inner, submodule);
    rmSync(inner.index, { force: true });
  }
}
