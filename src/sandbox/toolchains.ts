import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { entryAt, isProgram, isWithin, realPath, searchPath } from "./paths.ts";
import { BESIDE_BIN, INSTALL_MARKERS, TOOLCHAINS } from "./toolchain-table.ts";

export interface Cache {
  path: string;
  /** Where its tool looks for it, relative to the job's home folder. */
  link: string;
  copyFor: string[] | undefined;
}

export interface Toolchains {
  read: string[];
  caches: Cache[];
  /** Points tools at their real folders, since the job's home is another. */
  env: Record<string, string>;
}

const MAX_LINK_HOPS = 8;

/** The programs and package caches of this machine: what the table names, and whatever PATH leads to. */
export function findToolchains(): Toolchains {
  const found: Toolchains = { read: [], caches: [], env: {} };
  for (const { variable, homes, read = [], caches, copyFor } of TOOLCHAINS) {
    const moved = variable && process.env[variable];
    const candidates = moved && isAbsolute(moved) ? [moved] : homes;
    const folder = candidates.map((home) => resolve(homedir(), home)).find(existsSync);
    if (!folder) continue;
    found.read.push(...read.map((part) => join(folder, part)));
    if (variable && !caches) found.env[variable] = folder;
    for (const part of caches ?? []) {
      const path = join(folder, part);
      if (existsSync(path)) found.caches.push({ path: realPath(path), link: join(homes[0] ?? "", part), copyFor });
    }
  }
  const folders = searchPath();
  const programs = [process.execPath, ...folders.flatMap(linkTargets)];
  const installs = [...folders.flatMap((folder) => installAround(folder)), ...programs.flatMap(neededBy)];
  found.read = [...new Set([...found.read, ...installs])].filter(existsSync);
  return found;
}

function neededBy(program: string): string[] {
  const packages = program.lastIndexOf("/node_modules/");
  if (packages >= 0) return [program.slice(0, packages + "/node_modules".length)];
  return basename(dirname(program)) === "bin" ? installAround(dirname(program)) : [program];
}

function installAround(folder: string): string[] {
  const prefix = dirname(folder);
  if (basename(prefix) === "node_modules") return [prefix];
  // What lies beside these two belongs to the user, not to a program.
  if (basename(folder) !== "bin" || prefix === homedir() || basename(prefix) === ".local") return [folder];
  if (INSTALL_MARKERS.some((marker) => existsSync(join(prefix, marker)))) return [prefix];
  return [folder, ...BESIDE_BIN.map((name) => join(prefix, name))];
}

/** Every stop on the way from a folder's links to the programs that they stand for. */
function linkTargets(folder: string): string[] {
  // The system's own folders hold hundreds of links, which stay within the system.
  if (["/usr/bin", "/usr/sbin", "/bin", "/sbin"].includes(folder) || isWithin(realPath(folder), "/nix")) return [];
  return linksIn(folder).flatMap((link) => {
    const hops: string[] = [];
    for (let path = link; entryAt(path)?.isSymbolicLink() && hops.length < MAX_LINK_HOPS; hops.push(path)) {
      path = resolve(realPath(dirname(path)), readlinkSync(path));
    }
    return isProgram(link) ? hops.filter((hop) => dirname(hop) !== folder) : [];
  });
}

function linksIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isSymbolicLink()).map((entry) => join(folder, entry.name));
  } catch {
    return [];
  }
}
