import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { AUTHORITY, type Role } from "../config/authority.ts";
import type { Config } from "../config/schema.ts";
import { TRACKER_TOKENS } from "../config/token-variables.ts";
import { settingPath } from "./grants.ts";
import { parseRule } from "./hosts.ts";
import { isWithin, realPath } from "./paths.ts";
import type { Places } from "./sandbox.ts";

const READERS: Role[] = ["triage", "plan", "review", "judge"];
const LOGINS = [
  ...[".ssh", ".gnupg", ".netrc", ".git-credentials", ".config/gh", ".config/git/credentials"],
  ...[".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".local/share/opencode/auth.json"],
];
// A socket accepts connections even where it is mounted read-only, and Docker's is as good as root.
const KERNEL_AND_SOCKETS = ["/proc", "/run/docker.sock", "/var/run/docker.sock", "/run/user", "/run/dbus"];

/** How the settings break a promise, one sentence each. Runs nothing. */
export function authorityViolations(settings: Config["sandbox"], places: Places): string[] {
  if (settings.kind === "none") return [];
  return [
    ...roleViolations(),
    ...settings.env.flatMap(variableViolations),
    ...settings.read.flatMap((entry) => readViolations(entry, places)),
    ...hostViolations("sandbox.allowHosts", settings.allowHosts),
    ...hostViolations("sandbox.gate.allowHosts", settings.gate.allowHosts),
  ];
}

function roleViolations(): string[] {
  const writers = READERS.filter((role) => AUTHORITY[role].workspace === "write");
  return [
    ...writers.map((role) => `The ${role} role can write to its workspace; it must only read.`),
    ...(AUTHORITY.gate.network.includes("model") ? ["The gate can reach the model; only agents may."] : []),
  ];
}

function variableViolations(name: string): string[] {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    const shown = JSON.stringify(name.replace(/=.*/s, "=…"));
    return [
      `sandbox.env has ${shown}, which is not a variable's name. List names only; the values come from your shell.`,
    ];
  }
  const value = process.env[name];
  const token =
    TRACKER_TOKENS.find((token) => token === name.toUpperCase()) ??
    TRACKER_TOKENS.find((token) => (process.env[token]?.length ?? 0) >= 8 && value?.includes(`${process.env[token]}`));
  if (!token) return [];
  const what = token === name ? "the tracker token" : `which holds the tracker token (${token})`;
  return [`sandbox.env passes ${name}, ${what}, to agents and to the code that they write. Remove it.`];
}

function readViolations(entry: string, places: Places): string[] {
  const path = realPath(settingPath(entry, places));
  const holds = (secret: string): boolean => isWithin(realPath(secret), path);
  const touches = (secret: string): boolean => holds(secret) || isWithin(path, realPath(secret));
  const login = LOGINS.find((name) => touches(join(homedir(), name)));
  const system = KERNEL_AND_SOCKETS.find(touches);
  const exposed = [
    holds(homedir()) && "the home folder",
    [places.root, dirname(places.gitDir)].some((root) => touches(join(root, ".loop"))) && ".loop/, with raw issue text",
    [places.gitDir, join(places.root, ".git")].some(touches) && "the repository's .git folder",
    touches(places.scratch) && "the runner's scratch folder, with other jobs' workspaces",
    login && `the credentials in ~/${login}`,
    system && `other processes, through ${system}`,
  ].find(Boolean);
  return exposed ? [`sandbox.read has ${JSON.stringify(entry)}, which exposes ${exposed}. Name a narrower path.`] : [];
}

function hostViolations(key: string, rules: string[]): string[] {
  return rules
    .filter((rule) => !parseRule(rule))
    .map((rule) => `${key} has ${JSON.stringify(rule)}. Write example.com, *.example.com or example.com:8443.`);
}
