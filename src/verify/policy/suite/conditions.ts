import type { Statement } from "../syntax/statements.ts";
import type { Language } from "../syntax/tokens.ts";
import { declarationOf } from "./declarations.ts";

/** Something that decides whether a statement runs, or whether its failure counts. */
export interface Condition {
  kind: "skipped" | "wrapped" | "cut-short" | "shadowed";
  line: number;
  words: string[];
}

// Only the last are compared, which bounds the work on a file with thousands of early exits.
export const MAX_CONDITIONS = 24;
export const SKIP_WORD =
  /\b(?:skip\w*|todo|xfail|fails|failing|fixme|pending|ignore|disabled\w*|x(?:it|test|describe|context))\b/i;

const SKIP_CALL =
  /(?:^|[:)] )(?:return |raise |throw new )?(?:skip|pending|omit|[aA]ssume[A-Z]\w*)\b(?! [=.:])|\b(?:t|st|s2t|b|tb|ctx|context|this|self|test|pytest|unittest) (?:\.|- >) (?:[sS]kip\w*|todo|fixme|xfail|importorskip|markTest(?:Skipped|Incomplete))\b(?! \( "" , (?:async|function|\())|^Assum\w+ \. |^raise SkipTest|^(?:pytestmark|__test__|__unittest_skip__) =|^# ! \[ cfg \( (?!test \))/;
const HOOK = /^(?:\w+ \. )?before\w*\b|\b(?:def|void|function) (?:set_?up\w*)\b|^setup\b|^@ Before|^@ .*\bautouse\b/i;
const CONTROL =
  /^(?:if|else|elif|elsif|unless|try|catch|except|finally|begin|with|switch|match|case|select|unsafe|\{\})(?: |$)/;
const LOOP = /^(?:for|foreach|while|until|loop|do)\b/;
const HANDLER = /^(?:catch|except|rescue)\b/;

export function isControl({ code }: Statement): boolean {
  return CONTROL.test(code);
}

/** Whether a block's head runs it for each item of a list, or takes a list of parameters. */
export function isTable(words: string[]): boolean {
  return words.some((word) =>
    /^(?:for|foreach|\w*[eE]ach\w*|map|parametrize|\w+Source|def|function|func|fn)$/.test(word),
  );
}

export function isSkipCall({ code }: Statement): boolean {
  return SKIP_CALL.test(code);
}

/** What applies to a whole block wherever in it it stands: a skip, also in a set-up hook, and Ruby's `rescue`. */
export function blockConditions(block: Statement[], language: Language): Condition[] {
  return block.flatMap((statement): Condition[] => {
    const { line, words, code, body, notes } = statement;
    if (language === "ruby" && HANDLER.test(code)) return [{ kind: "wrapped", line, words }];
    if (declarationOf(statement, language)) return [];
    if (isSkipCall(statement)) return [{ kind: "skipped", line, words }];
    const runsWithBlock = isControl(statement) || [statement, ...notes].some((part) => HOOK.test(part.code));
    const inner = runsWithBlock ? blockConditions(body, language).filter(({ kind }) => kind === "skipped") : [];
    return inner
      .slice(-MAX_CONDITIONS)
      .map((condition) => ({ ...condition, words: [...words.slice(0, 100), ...condition.words] }));
  });
}

/** Whether the statements after this one may be left out. */
export function leavesBlock(statement: Statement, language: Language, inLoop = false): boolean {
  const { code, body } = statement;
  if (/(?<!\. )\breturn\b(?! :)|^done \( \)$/.test(code)) return true;
  if (!inLoop && (language === "ruby" ? /^(?:next|break)\b/ : /(?<!\. )\b(?:continue|break)\b(?! :)/).test(code))
    return true;
  const isLoop = LOOP.test(code);
  const endsHere = inLoop || isLoop || code.startsWith("switch");
  return (isLoop || isControl(statement)) && body.some((inner) => leavesBlock(inner, language, endsHere));
}

/** A `try` hides no failure unless a handler follows it, or a `finally` that returns. */
export function isHarmlessTry({ code }: Statement, next: Statement | undefined, language: Language): boolean {
  if (!/^(?:(?:try|begin) (?:: )?)?\{\}$/.test(code)) return false;
  return !next || !(HANDLER.test(next.code) || (next.code.startsWith("finally") && leavesBlock(next, language)));
}

/** The definitions in a block that a later statement replaces without an error, each with that statement. */
export function shadowedIn(block: Statement[], language: Language): Map<Statement, Statement> {
  const defined = new Map<string, Statement>();
  const shadowed = new Map<Statement, Statement>();
  for (const statement of block) {
    const definition = (
      language === "python" ? /^(?:async )?(?:def|class) (\w+)/ : /^(?:async )?(?:def|function) (\w+) (?!\.)/
    ).exec(statement.code);
    const name =
      (definition ?? /^(?:del |undef |undef_method :|remove_method :|(?=\w+ = ))(\w+)/.exec(statement.code))?.[1] ?? "";
    const earlier = defined.get(name);
    if (earlier) shadowed.set(earlier, statement);
    if (definition && statement.body.length > 0) defined.set(name, statement);
  }
  return shadowed;
}
