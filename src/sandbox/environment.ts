import { delimiter, join, relative } from "node:path";
import type { Grants } from "./grants.ts";
import { isWithin, realPath, searchPath } from "./paths.ts";
import type { Inside } from "./sandbox.ts";

/** They choose a locale or a version, and hold no secret. */
export const INHERITED_VARIABLES = [
  ...["PATH", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME", "CI"],
  ...["PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN", "GEM_PATH"],
  ...["DEVELOPER_DIR", "SDKROOT"],
];

/** They name the certificates that this machine trusts, which jobs may read. */
export const CERTIFICATE_VARIABLES = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];

export const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
export const NO_PROXY_VARIABLES = ["NO_PROXY", "no_proxy"];

/** A job's whole environment, before what its launch adds. */
export function jobEnvironment(grants: Grants, root: string, inside: Inside, tmp: string): Record<string, string> {
  // An activated .venv or node_modules/.bin of the user's checkout stands for the workspace's own.
  const path = searchPath().map((folder) =>
    isWithin(realPath(folder), realPath(root))
      ? join(inside.workspace, relative(realPath(root), realPath(folder)))
      : folder,
  );
  const own = inherited(grants.env);
  return {
    TERM: "dumb",
    ...grants.toolEnv,
    ...own,
    PATH: path.join(delimiter),
    HOME: inside.home,
    TMPDIR: tmp,
    // Java takes its home from the user database, not from HOME.
    GRADLE_USER_HOME: join(inside.home, ".gradle"),
    // Maven distrusts what it got from a mirror that it no longer knows, and the mirror's settings stay outside.
    MAVEN_OPTS: `${own.MAVEN_OPTS ?? ""} -Daether.enhancedLocalRepository.trackingFilename=_loop.repositories`,
  };
}

export function inherited(names: string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

export function proxyEnvironment(url: string): Record<string, string> {
  return {
    ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, url])),
    ...Object.fromEntries(NO_PROXY_VARIABLES.map((name) => [name, "localhost,127.0.0.1,::1"])),
  };
}
