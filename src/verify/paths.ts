import { posix } from "node:path";
import picomatch from "picomatch";
import type { Config } from "../config/schema.ts";
import { builtInProtection, foldPath, type ProtectedKind } from "./policy/protected-paths.ts";
import { builtInRole, type PathRole, roleInTestFolder } from "./policy/roles.ts";

export type { PathRole, ProtectedKind };

export interface PathRules {
  /** A `test` can be an argument of loop/test.sh. A `fixture` supports tests: it stays for the red run, as no argument. */
  roleOf(path: string): PathRole;
  protectedAs(path: string): ProtectedKind | undefined;
}

/** The built-in rules, plus the user's globs, which can only add to them. */
export function pathRules(config: Pick<Config, "tests" | "protect" | "notify">): PathRules {
  const testGlobs = tidy(config.tests);
  const isNamedTest = matcher(testGlobs.filter((glob) => !/(?:^|\/)\*+$/.test(glob)));
  const isInTestFolder = matcher(testGlobs.map((glob) => `${glob.replace(/\/\*+$/, "")}/**`));
  const isListed = matcher(tidy(config.protect).flatMap((glob) => [foldPath(glob), `${foldPath(glob)}/**`]));
  // The notify command runs outside the sandbox, from a checkout that may be on the loop's branch.
  const notifiers = new Set(
    config.notify
      ?.flatMap((arg) => [arg, ...arg.split(/[\s"';|&<>()]+/)])
      .map((word) => foldPath(posix.normalize(word))),
  );
  const isOwn = (path: string): boolean => isListed(path) || notifiers.has(path);
  return {
    roleOf(path): PathRole {
      const role = builtInRole(path);
      if (role === "test" || isNamedTest(path)) return "test";
      return role !== "fixture" && isInTestFolder(path) ? roleInTestFolder(path) : role;
    },
    protectedAs: (path) => builtInProtection(path) ?? (isOwn(foldPath(path)) ? "listed under protect" : undefined),
  };
}

/** As in .gitignore, a glob without a slash applies at any depth. */
function tidy(globs: string[]): string[] {
  return globs
    .map((glob) => glob.trim().replaceAll("\\", "/").replace(/\/$/, ""))
    .filter((glob) => !glob.startsWith("!"))
    .map((glob) => (glob.includes("/") ? glob.replace(/^(?:\.?\/)+/, "") : `**/${glob}`))
    .filter((glob) => glob !== "");
}

function matcher(globs: string[]): (path: string) => boolean {
  // Parentheses are part of a name, as in app/(admin)/, unless they belong to an extended glob.
  const patterns = globs.map((glob) => glob.replace(/(?<![@?!+*])\(([^()|]*)\)/g, "\\($1\\)"));
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  // A glob's wildcards stop at a line break, which a file name may hold.
  return (path) => matches(path.replace(/[\n\r\u2028\u2029]/g, "_"));
}
