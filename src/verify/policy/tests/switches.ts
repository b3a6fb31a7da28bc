import { flatten, type Statement } from "../syntax/statements.ts";
import { isSkipCall } from "./conditions.ts";

/** A statement that reaches beyond the test that it stands in, so that even a new test or a new file must not add it. */
interface Switch {
  pattern: RegExp;
  what: string;
}

const SWITCHES: Switch[] = [
  {
    pattern:
      /^(?:await )?(?:(?:describe|suite|context|it|test|tape|tap|specify|s?t)(?: \. \w+)* (?:\. only\b|\( "" , \{[^{}]*\bonly\b(?! : false))|(?:fit|fdescribe|fcontext|FIt|FDescribe) (?:\( )?""|(?:it|describe|context) "" , (?::focus|focus:))/,
    what: "focuses the runner on some tests, so that the others do not run",
  },
  {
    pattern:
      /\b(?:process \. (?:exit|reallyExit)|Deno \. exit|(?:sys|os|pytest) \. _?exit|(?:os|syscall) \. Exit|System \. exit|process : : exit) \( (?![1-9]\d* \)|(?:\w+ \. )+(?:Run|main) \(|code \))|^(?:exit!?|die)(?: \( (?:0 )?\)| 0)?$|^process \. exitCode = 0|^raise SystemExit(?: \( (?:0 )?\))?$/,
    what: "ends the test process, which can pass for success",
  },
  {
    pattern:
      /^(?:(?:global|globalThis) \. )?(?:assert|expect|(?:unittest \. )?TestCase) (?:\. \w+ )+= (?!=)|^(?:global|globalThis) \. (?:assert|expect|test|it|describe) = (?!=)/,
    what: "replaces a function that tests rely on",
  },
  {
    pattern:
      /^collect_ignore(?:_glob)?\b|^def (?:load_tests|pytest_(?:collection\w*|ignore_collect|pycollect_\w+|runtest\w*|pyfunc_call|sessionfinish|cmdline_main|report_teststatus)) \(|\. (?:filter_run\w*) /,
    what: "changes which tests run, or how their results count",
  },
];

/** The switches in a file, each with its line. */
export function switchesIn(file: Statement[], path: string): { line: number; what: string }[] {
  return flatten(file).flatMap(({ line, code, notes, body }) => {
    if (
      code.startsWith("func TestMain (") &&
      !flatten(body).some((inner) => /\. (?:Run|VerifyTestMain) \(/.test(inner.code))
    )
      return [{ line, what: "has a TestMain that runs no test" }];
    const isForAll = path.endsWith("conftest.py") && notes.some((note) => note.words.includes("autouse"));
    if (isForAll && flatten(body).some(isSkipCall)) return [{ line, what: "can skip every test below its folder" }];
    const head = code.slice(0, 2000);
    return SWITCHES.filter(({ pattern }) => pattern.test(head)).map(({ what }) => ({ line, what }));
  });
}
