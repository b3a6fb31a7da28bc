import { join, posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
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
  // JSON is YAML, and this reader names the line of a fault.
  const parse = <Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> =>
    parseYaml(readText(join(survey.root, file)) ?? "", schema, { file });
  const load = (file: string): Package => toPackage(posix.dirname(file), parse(file, manifest));

  const patterns = [
    ...parse("package.json", manifest).workspaces,
    ...parse("pnpm-workspace.yaml", z.object({ packages: globs.default([]) })).packages,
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
