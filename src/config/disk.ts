import { statfsSync } from "node:fs";

const LEAST_BYTES = 2 ** 20;

/** Throws as a failed write would when the disk is full. Another program's failure is then no fault of its own. */
export function requireRoom(folder: string): void {
  const { bavail, bsize, blocks, ffree, files } = statfsSync(folder);
  // Some file systems count neither blocks nor files, and report zeros.
  if ((blocks > 0 && bavail * bsize < LEAST_BYTES) || (files > 0 && ffree === 0)) {
    throw diskFull(`There is no space left in ${folder}.`);
  }
}

export function diskFull(message: string): Error {
  return Object.assign(new Error(message), { code: "ENOSPC" });
}
