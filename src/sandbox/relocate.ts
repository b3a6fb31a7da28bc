import {
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Prepared } from "./backend.ts";
import { withLoan } from "./lend.ts";
import { entryAt, isWithin } from "./paths.ts";
import type { Loan } from "./sandbox.ts";

// Scripts' first lines and pnpm's shims, Python's editable installs, and package managers' notes of where they ran.
const MAY_HOLD_ROOT =
  /(^|\/)(\.?bin\/[^/]+|__editable__[^/]*\.py|_[^/]*_editable[^/]*\.py|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$|\.(pth|egg-link)$/;
const MAX_BYTES = 1_000_000;

const found = new WeakMap<Loan, string[]>();

/**
 * Lends by copy where the workspace cannot be shown at the place where set-up ran. The copy's references to that place
 * are pointed at the workspace, so that tests load the candidate's code.
 */
export function withRelocatedLoan<T>(prepared: Prepared, use: () => Promise<T>): Promise<T> {
  const { dir, loan } = prepared.job.workspace;
  return withLoan(prepared, 0, ({ copied }) => {
    if (!loan || copied.length === 0) return use();
    const referrers = found.get(loan) ?? loan.paths.flatMap((path) => findReferrers(loan.root, join(path, ".")));
    found.set(loan, referrers);
    for (const path of referrers) {
      if (copied.some((lent) => isWithin(path, lent))) relocate(join(loan.root, path), join(dir, path), loan.root, dir);
    }
    return use();
  });
}

type Kind = { isDirectory(): boolean; isSymbolicLink(): boolean; isFile(): boolean } | undefined;

function findReferrers(root: string, path: string, kind: Kind = entryAt(join(root, path))): string[] {
  if (kind?.isDirectory()) {
    const entries = readdirSync(join(root, path), { withFileTypes: true });
    return entries.flatMap((entry) => findReferrers(root, `${path}/${entry.name}`, entry));
  }
  if (kind?.isSymbolicLink()) return isWithin(readlinkSync(join(root, path)), root) ? [path] : [];
  if (!kind?.isFile() || !MAY_HOLD_ROOT.test(path) || statSync(join(root, path)).size > MAX_BYTES) return [];
  const bytes = readFileSync(join(root, path));
  return bytes.includes(root) && !bytes.includes(0) ? [path] : [];
}

function relocate(original: string, copy: string, root: string, dir: string): void {
  const entry = entryAt(original);
  rmSync(copy);
  if (entry?.isSymbolicLink()) {
    symlinkSync(dir + readlinkSync(original).slice(root.length), copy);
    return;
  }
  // As Latin-1, every other byte stays as it is.
  const [from = "", to = ""] = [root, dir].map((path) => Buffer.from(path).toString("latin1"));
  writeFileSync(copy, readFileSync(original, "latin1").split(from).join(to), { encoding: "latin1", mode: entry?.mode });
  // Python keeps using a compiled file while its source has the same size and the same second.
  const changed = (entry?.mtimeMs ?? 0) / 1000 + 2;
  utimesSync(copy, changed, changed);
}
