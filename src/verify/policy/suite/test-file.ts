import { isDeepStrictEqual } from "node:util";
import type { FileChange } from "../../../git/change.ts";
import type { PathRole } from "../roles.ts";
import { parseStatements, type Statement } from "../syntax/statements.ts";
import { type Language, languageOf } from "../syntax/tokens.ts";
import { reachOf } from "./reach.ts";
import { inlineTestsIn, isInlineTest, type Step, stepsOf } from "./steps.ts";
import { commentSteps, dataSteps } from "./text-steps.ts";

/** The tests in one side of a changed file. */
export interface TestFile {
  path: string;
  role: PathRole;
  reach: string;
  /** Undefined for data, and for code in a language that is compared line by line. */
  language: Language | undefined;
  statements: Statement[];
  steps: Step[];
}

const SAMPLE = /(?:^|\/)(?:_*fixtures?_*|test[-_]?data|_*snapshots?_*)\//;

export function readTestFile(path: string, role: PathRole, text: string): TestFile {
  // Code in a folder of fixtures is input for the tests: an exit or a skip in it means nothing.
  const language = role === "fixture" && SAMPLE.test(path) ? undefined : languageOf(path);
  const file = { path, role, reach: reachOf(path, role, text), language };
  const isForTests = role === "test" || role === "fixture";
  if (!language) return { ...file, statements: [], steps: isForTests ? dataSteps(path, text) : [] };
  const parse = (): Statement[] => parseStatements(text, language);
  const hasInlineTests = language === "rust" || text.includes("import.meta.vitest");
  const statements = isForTests ? parse() : inlineTestsIn(hasInlineTests ? parse() : []);
  return { ...file, statements, steps: [...stepsOf(statements, language), ...commentSteps(text, language)] };
}

/** Whether a source file gains a test, or an assertion in a test, of its own. */
export function addsInlineTests({ oldPath, path, before, after }: FileChange): boolean {
  const count = (name: string, text: string): number =>
    readTestFile(name, "source", text)
      .steps.filter(({ test }) => test !== undefined)
      .reduce((sum, { words }) => sum + words.length, 0);
  return count(path, after) > count(oldPath, before);
}

/** Whether two forms of a source file have the same tests, and whether they have the same code around them. */
export function compareSource(path: string, before: string, after: string): { sameTests: boolean; sameCode: boolean } {
  const language = languageOf(path);
  const tests = (text: string): unknown => readTestFile(path, "source", text).steps.map(({ words }) => words);
  // A statement that is only a string is a docstring, where doctests live.
  const outline = (block: Statement[]): unknown[] =>
    block.flatMap((each) =>
      isInlineTest(each) || each.code === '""' ? [] : [[each.words, outline(each.notes), outline(each.body)]],
    );
  const code = (text: string): unknown => (language ? outline(parseStatements(text, language)) : text);
  return {
    sameTests: isDeepStrictEqual(tests(before), tests(after)),
    sameCode: isDeepStrictEqual(code(before), code(after)),
  };
}
