import { posix } from "node:path";
import { parse as parseIni } from "ini";
import parseDuration from "parse-duration";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { LoopError } from "../../config/errors.ts";

type Table = Record<string, unknown>;

/** A number is safer when it is higher, and a list of exceptions when it is shorter. */
export type Strength = number | string[];

export const SETTINGS_FILE =
  /^package\.json$|(?:^|\/)(?:\.npmrc|pnpm-workspace\.yaml|\.yarnrc\.yml|bunfig\.toml|uv\.toml|pyproject\.toml)$/;

const PARSERS: Record<string, (text: string) => unknown> = {
  ".npmrc": parseIni,
  "pnpm-workspace.yaml": parseYaml,
  ".yarnrc.yml": parseYaml,
  "package.json": (text) => {
    const { pnpm, trustedDependencies } = JSON.parse(text);
    return { ...pnpm, trustedDependencies };
  },
  "bunfig.toml": (text) => parseToml(text).install,
  "uv.toml": parseToml,
  "pyproject.toml": (text) => (parseToml(text).tool as Table | undefined)?.uv,
};

const is = (wanted: string) => (value: unknown) => Number(String(value).toLowerCase() === wanted);
const unsetOr = (wanted: string) => (value: unknown) => (value === undefined ? 1 : is(wanted)(value));

/** How to measure a setting, which is undefined when it is not set. Names are compared without case or dashes. */
const MEASURES: [names: string, measure: (value: unknown) => Strength][] = [
  ["min-release-age minimumReleaseAge npmMinimalAgeGate", ageOf],
  ["ignore-scripts frozenLockfile blockExoticSubdeps strictDepBuilds save-exact no-build", is("true")],
  ["enableHardenedMode enableImmutableInstalls", is("true")],
  ["enableScripts", is("false")],
  ["trustPolicy", is("no-downgrade")],
  ["exclude-newer", (value) => Number(Boolean(value))],
  ["strict-ssl enableStrictSsl package-lock lockfile verifyStoreIntegrity audit", unsetOr("true")],
  ["dangerouslyAllowAllBuilds", unsetOr("false")],
  ["checksumBehavior", unsetOr("throw")],
  ["minimumReleaseAgeExclude minimumReleaseAgeExcludes npmPreapprovedPackages trustPolicyExclude", listOf],
  ["onlyBuiltDependencies allowBuilds trustedDependencies unsafeHttpWhitelist allow-insecure-host", listOf],
  ["registry npmRegistryServer index-url extra-index-url", listOf],
];

/** Every known safety setting as this file has it. A file that is gone has empty text. */
export function measureSettings(path: string, text: string): Record<string, Strength> {
  const values = new Map(Object.entries(parse(path, text)).map(([name, value]) => [fold(name), value ?? undefined]));
  return Object.fromEntries(
    MEASURES.flatMap(([names, measure]) => names.split(" ").map((name) => [name, measure(values.get(fold(name)))])),
  );
}

function parse(path: string, text: string): Table {
  try {
    return (text.trim() && (PARSERS[posix.basename(path)]?.(text.replace(/^\uFEFF/, "")) as Table)) || {};
  } catch {
    // A parser's message quotes the file, which may hold a token.
    throw new LoopError(`${path} cannot be parsed. Mend its syntax.`);
  }
}

function fold(name: string): string {
  return name.replace(/[-_]/g, "").toLowerCase();
}

/** In the setting's own unit. Only Yarn's, which counts minutes, may name another. */
function ageOf(value: unknown): number {
  return Number(value) || (parseDuration(String(value), "m") ?? 0);
}

function listOf(value: unknown): string[] {
  const isMap = typeof value === "object" && value !== null && !Array.isArray(value);
  const items = isMap ? Object.entries(value).flatMap(([name, on]) => (on ? [name] : [])) : [value ?? []].flat();
  // A registry's address may hold a password.
  return items.map((item) =>
    String(item)
      .replace(/\/\/[^/]*@/, "//")
      .replace(/\?.*/s, ""),
  );
}
