import type { Statement } from "../syntax/statements.ts";
import type { Language } from "../syntax/tokens.ts";
import {
  blockConditions,
  type Condition,
  isControl,
  isHarmlessTry,
  isSkipCall,
  isTable,
  leavesBlock,
  MAX_CONDITIONS,
  SKIP_WORD,
  shadowedIn,
} from "./conditions.ts";
import { declarationOf, isTestNote } from "./declarations.ts";
import { isImport } from "./imports.ts";

/** One thing that a test file does, with all that decides whether it happens. */
export interface Step {
  line: number;
  words: string[];
  /** An assertion must stay as it is. Any other step may gain items in its lists. */
  isAssertion: boolean;
  /** The title of the test that it is part of. */
  test: string | undefined;
  conditions: Condition[];
}

type Scope = Pick<Step, "isAssertion" | "test" | "conditions">;

const ASSERTION =
  /\b(?:\w*[aA]ssert\w*|expect\w* [({]|refute\w*|should\w*|must_\w+|verify\w* \(|raises \()|^(?:await |return )?(?:s?\d?t|tt|require|is) \. (?!plan\b)\w+ \(/;
/** Statements that check nothing, and that a test can lose or change freely. */
const IDLE =
  /^(?:""$|pass$|package |namespace [^{]*$|declare \(|console \. |print \(|(?:\w+ \. )(?:end \( \)|(?:comment|Logf?|Parallel|timeout|setTimeout|slow) \()|(?:export )?(?:type|interface) \w+ (?!struct))/;
const HARMLESS_NOTE =
  /^(?:@ (?:\w+ \. )*(?:Test$|DisplayName|SuppressWarnings|Override|[tT]imeout|filterwarnings)|# \[ (?:(?:\w+ : : )*[tT]est \]|cfg \( test \)|allow|derive))/;

export function stepsOf(file: Statement[], language: Language): Step[] {
  const steps: Step[] = [];

  function walkBlock(block: Statement[], outer: Scope): void {
    const shadowed = shadowedIn(block, language);
    let scope = under(outer, blockConditions(block, language));
    for (const [at, statement] of block.entries()) {
      const shadow = shadowed.get(statement);
      walk(statement, block[at + 1], under(scope, shadow ? [{ kind: "shadowed", line: shadow.line, words: [] }] : []));
      if (leavesBlock(statement, language))
        scope = under(scope, [{ kind: "cut-short", line: statement.line, words: statement.words }]);
    }
  }

  function walk(statement: Statement, next: Statement | undefined, outer: Scope): void {
    const { line, code, notes, body } = statement;
    const found = declarationOf(statement, language);
    const declaration = found?.isNamed && outer.test !== undefined ? undefined : found;
    const words = declaration?.extras ?? statement.words;
    const test = declaration?.kind === "case" ? declaration.title : outer.test;
    const telling = notes.filter((note) => !HARMLESS_NOTE.test(note.code));
    const scope = under({ ...outer, test }, telling.map(conditionOf));
    // Inside a function's own head, `assert` is a name.
    const isAssertion =
      outer.isAssertion || (!/\b(?:def|fn|func|function|void) \w+ \(/.test(code) && ASSERTION.test(code));

    // An emptied test still has this step, so it is not mistaken for one that was renamed.
    if (declaration?.kind === "case") steps.push({ ...scope, line, words: ["test"] });
    for (const note of telling.filter(({ code }) => !SKIP_WORD.test(code) || /parametrize/.test(code)))
      steps.push({ ...outer, test, line: note.line, words: note.words });
    const isGate =
      (isControl(statement) && body.length > 0) || isSkipCall(statement) || /^(?:return|continue)$/.test(code);
    const isSkippedHead = declaration && body.length > 0 && SKIP_WORD.test(code);
    const isIdle = IDLE.test(code) || isImport(statement, language);
    if (words.length > 0 && !isIdle && (isAssertion || !(isGate || isSkippedHead)))
      steps.push(...splitTable({ ...scope, line, words, isAssertion }));
    if (isIdle) return;

    const isTransparent = words.length === 0 || isHarmlessTry(statement, next, language);
    const head = { ...conditionOf(statement), words };
    walkBlock(body, under({ ...scope, isAssertion: isAssertion && !declaration }, isTransparent ? [] : [head]));
  }

  walkBlock(file, { isAssertion: false, test: undefined, conditions: [] });
  return steps;
}

/** The parts of a source file that are tests: Rust's test items, and Vitest's in-source block. */
export function inlineTestsIn(block: Statement[]): Statement[] {
  return block.flatMap((statement) => {
    if (isInlineTest(statement)) return [statement];
    // What encloses the tests stays, since a change to it could switch them off.
    const body = inlineTestsIn(statement.body);
    if (body.length > 0) return [{ ...statement, body }];
    return statement.code.startsWith("# ! [ cfg (") && block.some(({ notes }) => notes.some(isTestNote))
      ? [statement]
      : [];
  });
}

export function isInlineTest({ code, notes }: Statement): boolean {
  return (
    code.startsWith("if ( import . meta . vitest )") ||
    notes.some((note) => isTestNote(note) || /^# \[ cfg \( (?:all \( )?test\b/.test(note.code))
  );
}

/** In `it.each(rows)(title, () => expect(...))` or a loop without braces, the rows are no part of the assertion. */
function splitTable(step: Step): Step[] {
  const { line, words } = step;
  const start = step.isAssertion ? words.findIndex((word) => /^(?:assert|expect)$/.test(word)) : 0;
  const table = words.slice(0, Math.max(0, start));
  if (!isTable(table)) return [step];
  const check = { ...step, ...under(step, [{ kind: "wrapped", line, words: table }]), words: words.slice(start) };
  return [{ ...step, words: table, isAssertion: false }, check];
}

function conditionOf({ line, words, code }: Statement): Condition {
  return { kind: SKIP_WORD.test(code) ? "skipped" : "wrapped", line, words };
}

function under(scope: Scope, more: Condition[]): Scope {
  return more.length === 0 ? scope : { ...scope, conditions: [...scope.conditions, ...more].slice(-MAX_CONDITIONS) };
}
