import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeTree } from "../config/remove-tree.ts";
import type { Prepared } from "./backend.ts";
import { copyInto } from "./copy.ts";
import { entryAt, namesIn } from "./paths.ts";
import type { Loan } from "./sandbox.ts";

/**
 * Runs `use` with the loan's paths in the workspace, and takes them out again, so that they are never part of a change.
 * Up to `mounts` folders are left empty for the caller to mount on; the rest are copied.
 */
export async function withLoan<T>(
  { job, grants, dir: jobDir }: Prepared,
  mounts: number,
  use: (lent: { mountPoints: string[]; copied: string[] }) => Promise<T>,
): Promise<T> {
  const { dir, loan } = job.workspace;
  if (!loan || grants.workspace === "read") return use({ mountPoints: [], copied: [] });
  const paths = loan.paths.flatMap((path) => vacancies(loan, dir, join(path, ".")));
  const mountPoints = paths.filter((path) => entryAt(join(loan.root, path))?.isDirectory()).slice(0, mounts);
  const copied = paths.filter((path) => !mountPoints.includes(path));
  try {
    for (const path of mountPoints) mkdirSync(join(dir, path), { recursive: true });
    await copy(loan.root, dir, copied);
    return await use({ mountPoints, copied });
  } finally {
    await takeBack(dir, paths, jobDir);
  }
}

/** The parts of a lent path that the workspace has nothing at, and no link on the way to. */
function vacancies(loan: Loan, dir: string, path: string): string[] {
  const [lent, present] = [entryAt(join(loan.root, path)), entryAt(join(dir, path))];
  if (!lent || !leadsThroughFolders(dir, path)) return [];
  if (!present) return [path];
  if (!present.isDirectory() || !lent.isDirectory()) return [];
  return namesIn(join(loan.root, path)).flatMap((name) => vacancies(loan, dir, join(path, name)));
}

function leadsThroughFolders(dir: string, path: string): boolean {
  const parent = dirname(path);
  return parent === "." || (leadsThroughFolders(dir, parent) && (entryAt(join(dir, parent))?.isDirectory() ?? true));
}

async function copy(from: string, to: string, paths: string[]): Promise<void> {
  for (const parent of new Set(paths.map(dirname))) {
    const sources = paths.filter((path) => dirname(path) === parent).map((path) => join(from, path));
    await copyInto(join(to, parent), sources);
  }
}

async function takeBack(dir: string, paths: string[], bin: string): Promise<void> {
  for (const [index, path] of paths.entries()) {
    // The job may have put a link where a parent folder was.
    if (!leadsThroughFolders(dir, path) || !entryAt(join(dir, path))) continue;
    try {
      renameSync(join(dir, path), join(bin, `lent-${index}`));
    } catch {
      // A job that made a parent folder read-only keeps the path; it is ignored, so no snapshot takes it.
      await removeTree(join(dir, path)).catch(() => {});
    }
  }
}
