import { depthChange } from "../syntax/blocks.ts";
import { isString, type Statement } from "../syntax/statements.ts";
import type { Language } from "../syntax/tokens.ts";

/** A statement that tells the runner about a test, or about a group of tests. */
export interface Declaration {
  kind: "case" | "suite";
  title: string;
  /** What it says besides its title, its callback's parameters and its time limit. Empty if the body simply runs. */
  extras: string[];
  /** The runner finds it by its name or annotation, so it is not found inside another test. */
  isNamed: boolean;
}

const CALL =
  /^(?:(?:await|return) )?(?:\w+ \. )?[xf]?(?:(describe|suite|context|feature)|it|test|tape|specify|scenario|Run)\b/;
const PLAIN_CALL =
  /^(?:(?:await|return) )?(?:\w+ \. )?(?:describe|suite|context|feature|it|test|tape|specify|scenario|Run)$/;
const PARAMETERS =
  /(?:async )?(?:(?:function|func)(?: \w+)? \([^()]{0,200}\)|\([^()]{0,200}\) =>|\b\w{1,40} =>) (?=\{\})/g;
const TIME_LIMIT = / , \{ timeout : \w+ \}|(?<=\{\}) , \d\w*/g;
const TEST_NOTE = /^(?:@ (?:\w+ \. )*(?:\w*Test|TestFactory)\b|# \[ (?:\w+ : : )*(?:test|rstest|Test)\b)/;
const NAMED: Partial<Record<Language, { case: RegExp; suite?: RegExp }>> = {
  python: { case: /^(?:async )?def (test\w*) /, suite: /^class (Test\w*|\w+(?= \(.*TestCase))/ },
  go: { case: /^func (?:\([^)]*\) )?((?:Test|Benchmark|Fuzz|Example)(?![a-z])\w*) \(/ },
  ruby: { case: /^def (test_\w*)/, suite: /^class (\w+) < .*Test/ },
  php: { case: /^(?:public )?function (test\w*) /, suite: /^(?:final )?class (\w+) extends .*Test/ },
  java: { case: /^(?:public )?(?:void|func) (test\w*) /, suite: /^(?:public )?(?:final )?class (\w+)/ },
  rust: { case: /(?!)/, suite: /^(?:pub )?mod (\w+) \{\}/ },
};

export function declarationOf(statement: Statement, language: Language): Declaration | undefined {
  const { code, words, notes } = statement;
  const named = (kind: Declaration["kind"], title: string): Declaration => ({
    kind,
    title,
    extras: [],
    isNamed: true,
  });
  if (notes.some((note) => TEST_NOTE.test(note.code)) && !/^(?:private|static) /.test(code) && words.includes("("))
    if (!/\bclass\b/.test(code)) return named("case", words[words.indexOf("(") - 1] ?? "");
  for (const kind of ["case", "suite"] as const) {
    const title = NAMED[language]?.[kind]?.exec(code)?.[1];
    if (title) return named(kind, title);
  }
  return words.includes("{}") || words.includes("=>") ? calledDeclaration(statement) : undefined;
}

export function isTestNote(note: Statement): boolean {
  return TEST_NOTE.test(note.code);
}

function calledDeclaration({ code, words }: Statement): Declaration | undefined {
  const call = CALL.exec(code);
  if (!call) return undefined;
  const kind = call[1] ? "suite" : "case";
  const callee = call[0].split(" ").length;
  // The title opens the call's own arguments, which may follow a table or a condition.
  let depth = 0;
  const titleAt = words.findIndex((word, at) => {
    depth += depthChange(word);
    return isString(word) && (at === callee || (depth === 1 && words[at - 1] === "("));
  });
  const title = words[titleAt] ?? "";
  const rest = code.slice(call[0].length).replace(PARAMETERS, "").replace(TIME_LIMIT, "");
  const isPlain =
    PLAIN_CALL.test(call[0]) && /^ (?:\( (?:""|[\w .+"]+) , \{\} \)|(?:""|[A-Z][\w :]*) \{\})$/.test(rest);
  if (isPlain) return { kind, title, extras: [], isNamed: false };
  // `test` and `context` are also names of variables.
  if (titleAt < 0) return undefined;
  return {
    kind,
    title,
    extras: words.with(titleAt, '""').filter((word) => word !== "async"),
    isNamed: false,
  };
}
