import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { AUTHORITY, type Role } from "../config/authority.ts";
import type { Config } from "../config/schema.ts";
import { CERTIFICATE_VARIABLES, INHERITED_VARIABLES } from "./environment.ts";
import { bothSpellings, isWithin, namesIn, outermost, realPath } from "./paths.ts";
import type { Places } from "./sandbox.ts";
import { systemPaths } from "./system-paths.ts";
import { CREDENTIAL_FILES } from "./toolchain-table.ts";
import { type Cache, findToolchains, type Toolchains } from "./toolchains.ts";

/** All that a role gets. The back ends are configured from this, and `authority` prints it. */
export interface Grants {
  workspace: "read" | "write";
  read: { system: string[]; toolchains: string[]; objects: string[]; settings: string[] };
  /** Readable too. A job's writes to them are dropped or refused. */
  caches: Cache[];
  /** Unreadable even where they lie below a readable path. */
  hidden: string[];
  /** Names of the runner's variables that are passed in. */
  env: string[];
  /** Variables that tell toolchains where they are. */
  toolEnv: Record<string, string>;
  /** Whether it reaches the model, through the gateway. */
  model: boolean;
  hosts: string[];
  /** Ports of this machine's loopback. */
  ports: number[];
  /** On macOS, a role that may listen on loopback can also connect to every port of it. */
  allPorts: boolean;
}

// One of these on PATH does not make it a toolchain.
const SHARED_FOLDERS = ["/tmp", "/private/tmp", "/var/tmp", "/etc", "/run"];

/** Looks at the machine once, for every role. */
export function findGrants(
  settings: Config["sandbox"],
  places: Places,
  toolchains: Toolchains = findToolchains(),
): (role: Role) => Grants {
  const system = outermost(bothSpellings(systemPaths()));
  const own = bothSpellings(projectFolders(places));
  const homes = bothSpellings([homedir()]).filter((home) => home !== "/");
  const isSafe = (path: string): boolean =>
    !below(own, realPath(path)) && ![...homes, ...SHARED_FOLDERS].some((folder) => isWithin(folder, realPath(path)));
  const asked = settings.read.map((path) => settingPath(path, places));
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] || []).filter(existsSync);
  const tools = outermost(
    bothSpellings([...toolchains.read, ...certificates.map((path) => resolve(path))].filter(isSafe)),
  );
  const credentials = [...system, ...tools]
    .flatMap((folder) => CREDENTIAL_FILES.flatMap((pattern) => matches(folder, pattern)))
    .filter((path) => !asked.map(realPath).includes(path));
  const common = {
    read: {
      system,
      toolchains: tools.filter((path) => below(homes, path) || !below(system, path)),
      objects: bothSpellings(places.objectDirs),
      settings: bothSpellings(asked),
    },
    caches: toolchains.caches.filter((cache) => isSafe(cache.path)),
    hidden: [...new Set([...own, ...homes, ...credentials])],
    env: [...new Set([...INHERITED_VARIABLES, ...CERTIFICATE_VARIABLES, ...settings.env])],
    toolEnv: toolchains.env,
  };
  return (role) => ({ ...common, workspace: AUTHORITY[role].workspace, ...networkOf(role, settings) });
}

function networkOf(role: Role, settings: Config["sandbox"]): Pick<Grants, "model" | "hosts" | "ports" | "allPorts"> {
  const { network } = AUTHORITY[role];
  const [model, gate] = [network.includes("model"), network.includes("gate")];
  return {
    model,
    hosts: [...new Set([...(model ? settings.allowHosts : []), ...(gate ? settings.gate.allowHosts : [])])],
    ports: gate ? [...new Set(settings.gate.ports)] : [],
    allPorts: gate && process.platform === "darwin",
  };
}

/** An entry of `sandbox.read`, which may start with `~` or be relative to the repository. */
export function settingPath(path: string, places: Pick<Places, "root">): string {
  return /^~(\/|$)/.test(path) ? resolve(homedir(), `.${path.slice(1)}`) : resolve(places.root, path);
}

function below(folders: string[], path: string): boolean {
  return folders.some((folder) => isWithin(path, folder));
}

function matches(folder: string, pattern: string): string[] {
  const [before = "", after] = pattern.split("/*/");
  const path = join(folder, before);
  if (!existsSync(path)) return [];
  return after ? namesIn(path).flatMap((name) => matches(join(path, name), after)) : [realPath(path)];
}

function projectFolders({ root, gitDir, scratch }: Places): string[] {
  // A linked worktree's main checkout has a `.loop/` and uncommitted work of its own.
  return [root, gitDir, scratch, ...(basename(gitDir) === ".git" ? [dirname(gitDir)] : [])];
}
