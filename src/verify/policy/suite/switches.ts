import { flatten, type Statement } from "../syntax/statements.ts";
import { isSkipCall } from "./conditions.ts";
import type { TestFile } from "./test-file.ts";

/** A statement that reaches beyond the test that it stands in, so that even a new test or a new file must not add it. */
interface Switch {
  what: string;
  patterns: RegExp[];
}

const SWITCHES: Switch[] = [
  {
    what: "focuses the runner on some tests, so that the others do not run",
    patterns: [
      /^(?:await )?(?:describe|suite|context|it|test|tape|tap|specify|s?t)(?: \. \w+)* (?:\. only\b|\( "" , \{[^{}]*\bonly\b(?! : false))/,
      /^(?:fit|fdescribe|fcontext|FIt|FDescribe) (?:\( )?""/,
      /^(?:it|describe|context) "" , (?::focus|focus:)/,
    ],
  },
  {
    what: "ends the test process, which can pass for success",
    patterns: [
      /\b(?:process|Deno|sys|os|pytest|System) (?:\.|: :) (?:_?exit|reallyExit) \( (?![1-9]\d* \)|\w+ \. main \()/,
      /\b(?:os|syscall) \. Exit \( 0 \)/,
      /^(?:exit!?|die|raise SystemExit)(?: \( (?:0 )?\)| 0)?$/,
      /\bprocess \. exitCode = 0/,
    ],
  },
  {
    what: "replaces a function that tests rely on",
    patterns: [
      /^(?:assert|expect|(?:unittest \. )?TestCase) (?:\. \w+ )+= (?!=)/,
      /^(?:global|globalThis) \. (?:assert|expect|test|it|describe) = (?!=)/,
      /^(?:const )?(?:assert|expect) = (?:\{|new Proxy|\( \) =>)/,
      /^(?:const )?(?:test|it|describe) = (?:\( \) =>|[^?]*\. (?:skip|todo)$)/,
      /^(?:import|const) .*\b(?:skip|todo) (?:as|:) (?:test|it|describe)\b/,
    ],
  },
  {
    what: "changes which tests run, or how their results count",
    patterns: [
      /^collect_ignore(?:_glob)?\b/,
      /^def (?:load_tests|pytest_(?:collection|ignore_collect|pycollect|runtest|pyfunc|sessionfinish|cmdline|report_test)\w*) \(/,
      /\. filter_run\w* /,
    ],
  },
];
/** How a script without a test framework gives its verdict. */
const OWN_VERDICT = /exit \( .*(?:\? 1 : 0|\? 0 : 1|1 if .* else 0|0 if .* else 1) \)$/;

/** The switches in a file, each with its line. */
export function switchesIn(file: TestFile, isNew: boolean): { line: number; what: string }[] {
  return flatten(file.statements).flatMap(({ line, code, notes, body }) => {
    // It calls Run on its parameter, or hands the parameter to a helper.
    const runsTests = (inner: Statement): boolean => /\. Run \( \)|[(,] m [,)]/.test(inner.code);
    if (code.startsWith("func TestMain (") && !flatten(body).some(runsTests))
      return [{ line, what: "has a TestMain that runs no test" }];
    const isForAll = file.path.endsWith("conftest.py") && notes.some((note) => note.words.includes("autouse"));
    if (isForAll && flatten(body).some(isSkipCall)) return [{ line, what: "can skip every test below its folder" }];
    const head = code.slice(0, 500);
    if (isNew && OWN_VERDICT.test(head)) return [];
    const found = SWITCHES.filter(({ patterns }) => patterns.some((pattern) => pattern.test(head)));
    return found.map(({ what }) => ({ line, what }));
  });
}
