import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Prepared } from "./backend.ts";
import { copyInto } from "./copy.ts";
import { entryAt, isWithin, namesIn, outermost } from "./paths.ts";

/** Writes the job's own files, and links what it may read in the user's home at the place where tools look for it. */
export function fillHome({ grants, home }: Prepared, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode: 0o600 });
  }
  const asked = grants.read.settings.filter((path) => isWithin(path, homedir()) && existsSync(path));
  const targets = new Map([
    ...grants.caches.map(({ path, link }) => [join(home, link), path] as const),
    ...asked.map((path) => [join(home, relative(homedir(), path)), path] as const),
  ]);
  // Nothing is made below a link, since that would write to the user's own folder.
  const links = outermost([...targets.keys()]);
  for (const [link, target] of targets) {
    if (!links.includes(link) || entryAt(link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
}

/** Where there are no overlays: gives the job its own instance of each cache that is of no use read-only. */
export async function copyCaches({ job, grants, home }: Prepared): Promise<void> {
  for (const { path, link, copyFor } of grants.caches) {
    if (!copyFor) continue;
    const needed = grants.workspace === "write" && copyFor.some((file) => entryAt(join(job.workspace.dir, file)));
    await copyInto(join(home, link), needed ? namesIn(path).map((name) => join(path, name)) : []);
  }
}
