import { CLOSE, depthChange, markBlocks, OPEN } from "./blocks.ts";
import { type Language, type Token, tokenize } from "./tokens.ts";

export interface Statement {
  line: number;
  /** Its own tokens. `{}` stands for each block, whose statements are in `body`. */
  words: string[];
  /** The words joined by spaces, with every string emptied: what patterns are matched against. */
  code: string;
  /** The decorators, annotations and attributes before it. */
  notes: Statement[];
  body: Statement[];
}

// Deeper blocks are read as part of their statement, so that hostile nesting cannot overflow the stack.
const MAX_DEPTH = 30;
const ENDS_OPEN = /^(?:[,.=+\-*/&|?:\\!]|=>|else|await|and|or)$/;
const STARTS_JOINED = /^[.?:&|]$/;

/** A file as a tree of statements, the same however it is indented, wrapped, quoted or commented. */
export function parseStatements(text: string, language: Language): Statement[] {
  const tokens = markBlocks(tokenize(text, language), language);
  let at = 0;

  function readBlock(level: number): Statement[] {
    const statements: Statement[] = [];
    let notes: Statement[] = [];
    for (let token = tokens[at]; token; token = tokens[at]) {
      if (token.text === CLOSE || token.text === ";") {
        at++;
        if (token.text === CLOSE && level > 0) break;
        continue;
      }
      const isNote =
        language !== "ruby" && (token.text === "@" || (token.text === "#" && tokens[at + 1]?.text === "["));
      const statement = readStatement(token.line, level, isNote);
      if (isNote) notes.push(statement);
      else {
        statements.push({ ...statement, notes });
        notes = [];
      }
    }
    return statements;
  }

  function readStatement(line: number, level: number, isNote: boolean): Statement {
    const words: string[] = [];
    let body: Statement[] = [];
    let depth = 0;
    for (let token = tokens[at]; token && token.text !== CLOSE; token = tokens[at]) {
      if (depth === 0 && words.length > 0 && (isNote ? endsNote(words, token) : ends(words, token, language))) break;
      at++;
      if (token.text === OPEN && level < MAX_DEPTH) {
        const block = readBlock(level + 1);
        if (body.length === 0) body = block;
        else for (const statement of block) body.push(statement);
        words.push("{}");
        continue;
      }
      const change = depthChange(token.text);
      if (change < 0 && words.at(-1) === ",") words.pop();
      depth = Math.max(0, depth + change);
      words.push(token.text);
      if (language === "js") respell(words);
    }
    if (words.at(-1) === ",") words.pop();
    return { line, words, code: words.map((word) => (isString(word) ? '""' : word)).join(" "), notes: [], body };
  }

  return readBlock(0);
}

export function isString(word: string): boolean {
  return word.startsWith('"');
}

/** A statement list with everything in it, at any depth. */
export function flatten(statements: Statement[]): Statement[] {
  return statements.flatMap((statement) => [...statement.notes, statement, ...flatten(statement.body)]);
}

/** Gives one spelling to what formatters and linters rewrite: `var`, `t["throws"]`, `{ "key": 1 }`, `(x) =>`. */
function respell(words: string[]): void {
  const [fourth = "", third, second = "", last] = [-4, -3, -2, -1].map((back) => words.at(back));
  const name = /^"(\w+)"$/.exec(second)?.[1];
  if (last === "var" || last === "let") words.splice(-1, 1, "const");
  else if (name && last === "]" && third === "[" && /^(?!of$|in$|return$)\w/.test(fourth))
    words.splice(-3, 3, ".", name);
  else if (name && last === ":" && (third === "{" || third === ",")) words.splice(-2, 1, name);
  else if (last === "=>" && second === ")" && fourth === "(") words.splice(-4, 3, third ?? "");
}

function ends(words: string[], next: Token, language: Language): boolean {
  const last = words.at(-1) ?? "";
  if (next.text === ";") return true;
  if (language === "python" || next.text === OPEN) return false;
  if (last === "{}" && /^[\w@#]/.test(next.text) && !/^(?:as|while)$/.test(next.text)) return true;
  if (next.indent === undefined || STARTS_JOINED.test(next.text)) return false;
  // Without braces, the next statement is the body.
  const awaitsBody = language !== "ruby" && last === ")" && /^(?:if|else|while|for)$/.test(words[0] ?? "");
  return !(ENDS_OPEN.test(last) || (awaitsBody && words.filter(closesGroup()).length === 1));
}

function closesGroup(): (word: string) => boolean {
  let depth = 0;
  return (word) => {
    depth += depthChange(word);
    return depth === 0 && word === ")";
  };
}

function endsNote(words: string[], next: Token): boolean {
  if (words.length === 1) return false;
  return words[0] === "#" || !(words.at(-1) === "." || next.text === "." || next.text === "(");
}
