import { join, posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { readText } from "../../config/text-file.ts";
import { parseYaml } from "../../config/yaml.ts";
import type { Survey } from "../survey.ts";

export interface Manager {
  run: string;
  /** Whether `pretest` and `posttest` run with `test`. */
  hooks: boolean;
  /** Starts a dependency's program, where PATH cannot. */
  exec?: string;
  builtInTests?: string;
}

export interface Package {
  folder: string;
  name: string | undefined;
  scripts: Map<string, string>;
  /** Version ranges by name. */
  dependencies: Map<string, string>;
  /** The files that `main`, `exports` and `bin` name, relative to the repository. */
  entries: string[];
}

const PNPM_FILE = "pnpm-workspace.yaml";

const names = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());
const manifest = z.looseObject({
  name: z.string().optional().catch(undefined),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
});

/** The root package, and its workspace members with each after those that it depends on. */
export function readWorkspace(survey: Survey): { root: Package; members: Package[] } {
  const read = (file: string): string => readText(join(survey.root, file)) ?? "{}";
  const parse = (file: string): z.output<typeof manifest> => {
    const text = read(file);
    try {
      return manifest.parse(JSON.parse(text));
    } catch (error) {
      const reason = error instanceof SyntaxError ? error.message : "it is not an object";
      throw new LoopError(`${file} cannot be read: ${reason}. Mend it and run init again.`);
    }
  };
  const load = (file: string): Package => toPackage(posix.dirname(file), parse(file));

  const patterns = [
    ...parse("package.json").workspaces,
    ...parseYaml(read(PNPM_FILE), z.object({ packages: globs.default([]) }), { file: PNPM_FILE }).packages,
  ].map((pattern) => pattern.replace(/\/$/, ""));
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const isMember = picomatch(
    patterns.filter((pattern) => /^[^!]/.test(pattern)),
    { ignore },
  );
  const members = survey.find("*/**/package.json").filter((file) => isMember(posix.dirname(file)));
  return { root: load("package.json"), members: inBuildOrder(members.map(load)) };
}

function toPackage(folder: string, json: z.output<typeof manifest>): Package {
  const texts = (record: object): Map<string, string> =>
    new Map(Object.entries(record).filter(([, value]) => typeof value === "string"));
  const paths = (value: unknown): string[] =>
    typeof value === "string" ? [posix.join(folder, value)] : Object.values(value ?? {}).flatMap(paths);
  return {
    folder,
    name: json.name,
    scripts: texts(json.scripts),
    dependencies: texts({ ...json.dependencies, ...json.devDependencies }),
    entries: paths([json.main, json.exports, json.bin]),
  };
}

function inBuildOrder(members: Package[]): Package[] {
  const seen = new Set<Package>();
  const visit = (member: Package): Package[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    return [...members.filter(({ name }) => name && member.dependencies.has(name)).flatMap(visit), member];
  };
  return members.flatMap(visit);
}
