import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FORMAT = 1;
const MAX_ENTRIES = 1000;
const MAX_BYTES = 32_000_000;

export interface Entry {
  etag: string;
  value: unknown;
  next?: string;
}

export interface Cache {
  get(key: string): Entry | undefined;
  set(key: string, entry: Entry): void;
}

/**
 * Answers and their ETags, one file each, where no agent can read them. Nothing stays in memory. A file that is
 * torn or cannot be written only costs a request, so every fault here is a miss.
 */
export function answerCache(root: string): Cache {
  const folder = join(root, ".loop/cache/github");
  const pathOf = (key: string): string => join(folder, createHash("sha256").update(`${FORMAT} ${key}`).digest("hex"));
  let allowance = 0;
  return {
    get: (key) => {
      try {
        const entry = JSON.parse(readFileSync(pathOf(key), "utf8"));
        utimesSync(pathOf(key), new Date(), new Date());
        return typeof entry.etag === "string" && "value" in entry ? entry : undefined;
      } catch {
        return undefined;
      }
    },
    set: (key, entry) => {
      try {
        const text = JSON.stringify(entry);
        mkdirSync(folder, { recursive: true });
        writeFileSync(pathOf(key), text, { mode: 0o600 });
        allowance -= shareOf(text.length);
        if (allowance < 0) allowance = prune(folder);
      } catch {}
    },
  };
}

/** The part of the cache that an entry takes up, by number or by size. */
function shareOf(bytes: number): number {
  return Math.max(1 / MAX_ENTRIES, bytes / MAX_BYTES);
}

/** Removes the least recently used entries, and gives the share that may be written before the next look. */
function prune(folder: string): number {
  // `doctor` may come before `init` has made git ignore .loop.
  writeFileSync(join(folder, ".gitignore"), "*\n");
  const files = readdirSync(folder)
    .filter((name) => name !== ".gitignore")
    .map((name) => ({ name, stats: statSync(join(folder, name)) }))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  let used = 0;
  for (const { name, stats } of files) {
    if (used + shareOf(stats.size) > 0.9) rmSync(join(folder, name));
    else used += shareOf(stats.size);
  }
  return 1 - used;
}
