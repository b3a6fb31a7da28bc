import { posix } from "node:path";
import { flatten, isString, type Statement } from "../syntax/statements.ts";
import type { Language } from "../syntax/tokens.ts";

const KEYWORD = /^(?:import|from|as|type|const|require|require_relative|await|default)$/;

export function isImport({ code }: Statement, language: Language): boolean {
  if (language === "js")
    return /^import (?![.(])|^(?:const [^=]*= )?(?:await import|require) \( "" \)(?: \. \w+)*$/.test(code);
  return /^(?:import|from|use|using|require|require_relative|require_once|extern crate) (?![.=] \w+ \(|=)/.test(code);
}

/**
 * An import that a test still depends on, and that no longer leads to the same module. `moved` holds the names of the
 * source files that the change adds or renames: an import may follow its code there.
 */
export function lostImport(
  before: Statement[],
  after: Statement[],
  language: Language,
  moved: Set<string>,
): Statement | undefined {
  // Elsewhere, a compiler checks what an import must provide.
  if (language !== "js" && language !== "python") return undefined;
  const isOne = (statement: Statement): boolean => isImport(statement, language);
  const statements = flatten(after);
  const used = new Set(statements.filter((statement) => !isOne(statement)).flatMap(({ words }) => words));
  const imports = statements.filter(isOne);
  const modules = new Set(imports.map(moduleOf));
  const followed = new Set(
    imports
      .filter(
        (one) =>
          moduleOf(one)
            .split("/")
            .some((part) => moved.has(part)) || one.words.some((word) => moved.has(word)),
      )
      .flatMap(namesOf),
  );
  const bound = new Set(imports.flatMap(namesOf));
  return flatten(before)
    .filter(isOne)
    .find((old) => {
      const module = moduleOf(old);
      const isKept = modules.has(module) || modules.has(`${module}/strict`);
      const names = namesOf(old);
      // A file that is loaded only for its effect may be a file of tests.
      if (names.length === 0) return !isKept && after.length > 0 && old.words.some((word) => word.startsWith('".'));
      return names.some((name) => used.has(name) && !followed.has(name) && !(isKept && bound.has(name)));
    });
}

/** The module without what changes when the importing file moves. */
function moduleOf({ words }: Statement): string {
  const literal = words.find(isString)?.slice(1, -1);
  if (literal === undefined)
    return words[0] === "from"
      ? words
          .slice(1, words.indexOf("import"))
          .filter((word) => word !== ".")
          .join("/")
      : "";
  const path = posix.normalize(literal.replace(/^node:/, "")).replace(/\.[cm]?[jt]sx?$/, "");
  return path.replace(/^(?:\.\.?(?:\/|$))+/, "").replace(/(?:^|\/)index$|\/$/, "");
}

function namesOf({ words }: Statement): string[] {
  const start = words[0] === "from" ? words.indexOf("import") : 0;
  const end = words.includes("=") ? words.indexOf("=") : words.length;
  const isBound = (word: string, at: number): boolean =>
    at >= start && at < end && /^[\w$]/.test(word) && !KEYWORD.test(word) && !/^(?:as|:)$/.test(words[at + 1] ?? "");
  return words.filter(isBound);
}
