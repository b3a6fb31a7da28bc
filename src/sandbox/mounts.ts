import { mkdirSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Prepared } from "./backend.ts";
import { entryAt, isWithin, outermost } from "./paths.ts";

/** Fixed, so that prompts that name them are the same in every job and the model's cache hits. */
export const INSIDE = { workspace: "/loop/workspace", home: "/loop/home", runner: "/loop/runner" };

/** Root needs no capability to write to /proc/sys, and `core_pattern` there names a program for the kernel to run. */
export const PROC = ["--proc", "/proc", ...(process.getuid?.() === 0 ? ["--ro-bind", "/proc/sys", "/proc/sys"] : [])];

/** The file system as a job sees it, in bubblewrap's arguments. It starts empty. */
export function machineMounts({ read, grants, dir, home, tmp }: Prepared, overlays: boolean): string[] {
  const masks = outermost(grants.hidden.filter((path) => read.some((shown) => isWithin(path, shown))));
  const isMasked = (path: string): boolean => masks.some((mask) => isWithin(path, mask));
  const below = read.filter((path) => isMasked(path) && !grants.hidden.includes(path));
  const inner = outermost(grants.hidden.filter((path) => below.some((shown) => isWithin(path, shown))));
  const innermost = below.filter((path) => inner.some((mask) => isWithin(path, mask)));
  const layered = overlays && grants.workspace === "write" ? grants.caches : [];
  return [
    ...["--dev", "/dev", ...PROC, "--bind", tmp, "/tmp", "--dir", "/var", "--symlink", "/tmp", "/var/tmp"],
    ...["--bind", home, INSIDE.home],
    ...outermost(read.filter((path) => !isMasked(path))).flatMap(show),
    ...masks.flatMap((path) => hide(path, dir)),
    ...outermost(below).flatMap(show),
    ...inner.flatMap((path) => hide(path, dir)),
    ...outermost(innermost).flatMap(show),
    ...layered.flatMap(({ path }) =>
      entryAt(path)?.isDirectory() ? ["--overlay-src", path, "--tmp-overlay", path] : [],
    ),
  ];
}

/** Mounts `layers`, the last on top, at `target`. Writes go to `dir`: on disk, since a build can write gigabytes. */
export function overlay(layers: string[], dir: string, target: string): string[] {
  const [upper, work] = [join(dir, "upper"), join(dir, "work")];
  for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
  return [...layers.flatMap((layer) => ["--overlay-src", layer]), "--overlay", upper, work, target];
}

/** Writes a file without settings in `dir`, to stand for a hidden one: tools stop at a file that they may not read. */
export function blankFor(path: string, dir: string): string {
  // Maven stops at an empty file too.
  const [name, text] = path.endsWith(".xml") ? ["blank.xml", "<settings/>"] : ["blank", ""];
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

function show(path: string): string[] {
  // /bin and /lib are links on most systems, and a link is cheaper than a mount.
  const isTopLink = path.lastIndexOf("/") === 0 && entryAt(path)?.isSymbolicLink();
  return isTopLink ? ["--symlink", readlinkSync(path), path] : ["--ro-bind-try", path, path];
}

function hide(path: string, dir: string): string[] {
  const entry = entryAt(path);
  if (entry?.isFile()) return ["--ro-bind", blankFor(path, dir), path];
  return entry?.isDirectory() ? ["--tmpfs", path] : [];
}
