import { existsSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "./paths.ts";

const LINUX = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys/devices/system/cpu"];

// Nobody runs it as root there, and /private/etc holds the links that the system resolves.
const MACOS = [
  ...["/usr", "/bin", "/sbin", "/dev", "/private/etc", "/private/var/db", "/private/var/select"],
  ...["/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Applications/Xcode.app"],
  ...["/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Preferences"],
];

// Named one by one: root owns /etc/shadow and the host's keys, and anyone can read a token in /etc/npmrc.
const ETC_NAMES = new RegExp(
  `^(${[
    "alternatives|ld\\.so\\..*|ld-musl.*|passwd|group|nsswitch\\.conf|hosts|protocols|services|localtime|timezone",
    "os-release|debian_version|mime\\.types|terminfo|fonts|crypto-policies|ca-certificates",
    "java.*|maven|python3.*|php.*|perl|R|mono|chromium.*",
  ].join("|")})$`,
);
const ETC_TRUST = ["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/ca-trust", "pki/java", "pki/tls/certs"];

/** The parts of the operating system that every job may read. */
export function systemPaths(): string[] {
  if (process.platform === "darwin") return MACOS.filter(existsSync);
  const etc = [...namesIn("/etc").filter((name) => ETC_NAMES.test(name)), ...ETC_TRUST];
  return [...LINUX, ...etc.map((name) => join("/etc", name))].filter(existsSync);
}
