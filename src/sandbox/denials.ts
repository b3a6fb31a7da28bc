import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, normalize } from "node:path";
import type { Config } from "../config/schema.ts";
import { findGrants, type Grants } from "./grants.ts";
import { isAllowed, isLoopback, parseAddress } from "./hosts.ts";
import { authorityViolations } from "./invariants.ts";
import { INSIDE } from "./mounts.ts";
import { entryAt, isWithin, realPath } from "./paths.ts";
import type { JobEnd, Places } from "./sandbox.ts";

const MAX_OUTPUT = 200_000;
const MAX_LINE = 1000;
const MAX_OF_A_KIND = 5;

const NO_NAME = /ENOTFOUND|EAI_AGAIN|resolve|name resolution|no such host|UnknownHost|lookup |dns error|unreachable/i;
const HOST =
  /(?:https?:\/\/|ENOTFOUND |EAI_AGAIN |host:? |host='|lookup |UnknownHostException: )([a-z\d][a-z\d-]{0,62}(?:\.[a-z\d-]{1,63}){1,8})(:\d{2,5})?/gi;
const REFUSED = /ECONNREFUSED|refused|(?:could not|couldn't|failed to|can't) connect/i;
const LOOPBACK = /(?:localhost|127\.0\.0\.1|::1)[\]"')]{0,2}(?::|,? port[ =]|, )(\d{2,5})/g;
const NO_FILE =
  /ENOENT|EACCES|EPERM|no such file|not found|cannot (?:find|open|access)|can't open|not exist|denied|not permitted/i;
const PATH = /(?:^|[\s'"`(=‘])(\/[\w.@+/-]{2,300})|['"‘](\/[^'"’]{2,300})['"’]/g;
const UNSET = /not (?:set|defined|found|present)|unset|unbound|undefined|missing|required|must be|KeyError|empty/i;

/**
 * What a failed gate seems to have been denied, and the setting that allows it: one sentence each. Apart from the
 * hosts that the proxy refused, it is read from the output, so it is a hint for a person and never a reason to grant.
 */
export function explainDenials(output: string, end: JobEnd, settings: Config["sandbox"], places: Places): string[] {
  if (settings.kind === "none") return [];
  const grants = findGrants(settings, places)("gate");
  const lines = output
    .slice(-MAX_OUTPUT)
    .split("\n")
    .map((line) => line.slice(0, MAX_LINE));
  const found = (clue: RegExp, pattern: RegExp): RegExpExecArray[] =>
    lines.filter((line) => clue.test(line)).flatMap((line) => [...line.matchAll(pattern)]);
  const wouldBreak = (change: Partial<Config["sandbox"]>): boolean =>
    authorityViolations({ ...settings, read: [], env: [], ...change }, places).length > 0;

  const addresses = [
    ...end.refusedHosts,
    ...found(NO_NAME, HOST).map(([, host, port]) => `${host}${port ?? ":443"}`),
    ...found(REFUSED, LOOPBACK)
      // Go reports a failed name look-up as a refusal from the resolver's port.
      .filter(({ input }) => !input.includes("lookup "))
      .map(([, port]) => `localhost:${port}`),
  ];
  const paths = found(NO_FILE, PATH).flatMap(([, bare, quoted]) => outsidePath(quoted ?? bare ?? "", grants, places));
  const variables = found(UNSET, /\b[A-Z][A-Z\d_]{2,60}\b/g)
    .map(([name]) => name)
    .filter((name) => process.env[name] && !["HOME", "TMPDIR", "TERM", "PWD", ...grants.env].includes(name));

  return [
    addresses.flatMap((address) => explainAddress(address, grants)),
    paths.map((path) => {
      if (wouldBreak({ read: [path] })) return `It could not read ${path}, which no setting can show to it.`;
      return isHiddenFile(path, grants)
        ? `It could not read ${path}, which is hidden because it can hold a password. If it holds none, add it to sandbox.read.`
        : `It could not read ${path}, which exists outside the sandbox. Add it to sandbox.read.`;
    }),
    variables.map((name) =>
      wouldBreak({ env: [name] })
        ? `It wants ${name}, the tracker token, which no job may have. Leave that check out of loop/gate.sh.`
        : `It did not get the variable ${name}, which is set outside the sandbox. Add it to sandbox.env.`,
    ),
  ].flatMap((sentences) => [...new Set(sentences)].slice(0, MAX_OF_A_KIND));
}

function explainAddress(text: string, grants: Grants): string[] {
  const address = parseAddress(text);
  if (!address?.port) return [];
  const { host, port } = address;
  if (isLoopback(host)) {
    const advice = `It could not reach port ${port} of this machine. If a service of yours listens there, add ${port} to sandbox.gate.ports.`;
    return grants.ports.includes(port) ? [] : [advice];
  }
  if (isAllowed(grants.hosts, address)) {
    return [`It may reach ${host}, but only through the proxy in HTTPS_PROXY, which this program seems to ignore.`];
  }
  const rule = isAllowed([host], address) ? host : text;
  return [`It could not reach ${rule}. Add it to sandbox.gate.allowHosts, or fetch what it needs in loop/setup.sh.`];
}

/** The path as the user knows it, if it is there and the gate cannot see it. */
function outsidePath(printed: string, grants: Grants, places: Places): string[] {
  const named = normalize(printed.replace(/\.$/, ""));
  const inHome = isWithin(named, INSIDE.home)
    ? named.slice(INSIDE.home.length)
    : /\/job-\w{6}\/home(\/.*)/.exec(named)?.[1];
  const path = inHome ? join(homedir(), inHome) : named;
  const visible = [...Object.values(grants.read).flat(), ...grants.caches.map((cache) => cache.path)];
  const own = ["/dev", "/proc", places.scratch];
  const isSeen = path === "/tmp" || [...visible, ...own].some((folder) => isWithin(path, folder));
  return (!isSeen || isHiddenFile(path, grants)) && !/\p{C}/u.test(path) && existsSync(path) ? [path] : [];
}

function isHiddenFile(path: string, grants: Grants): boolean {
  return grants.hidden.includes(realPath(path)) && entryAt(realPath(path))?.isFile() === true;
}
