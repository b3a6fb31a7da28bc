import type { Language, Token } from "./tokens.ts";

/** No token has a space outside quotes, so these marks are never taken for one. */
export const OPEN = "block opens";
export const CLOSE = "block closes";

const BEFORE_LITERAL = /^(?:[^\w)>\]{};]|return|import|export|default|const|let|var|type|of|in|struct|interface)$/;
const RUBY_OPENER = /^(?:if|unless|while|until|for|case|begin|def|class|module)$/;

/** Marks where blocks of statements open and close, whether by braces, indentation or keywords. */
export function markBlocks(tokens: Token[], language: Language): Token[] {
  if (language === "python") return byIndentation(tokens);
  return byBraces(language === "ruby" ? byKeywords(tokens) : tokens, language);
}

export function depthChange(text: string): number {
  if (text === "(" || text === "[" || text === "{") return 1;
  return text === ")" || text === "]" || text === "}" ? -1 : 0;
}

function byBraces(tokens: Token[], language: Language): Token[] {
  const isBlock: boolean[] = [];
  return tokens.map((token, at) => {
    if (token.text === "}") return isBlock.pop() ? { ...token, text: CLOSE } : token;
    if (token.text !== "{") return token;
    const before = tokens[at - 1]?.text ?? ";";
    const isLiteral =
      BEFORE_LITERAL.test(before) ||
      (before === "{" && !isBlock.at(-1)) ||
      (language === "go" && token.glued && before !== ")");
    isBlock.push(!isLiteral);
    return isLiteral ? token : { ...token, text: OPEN };
  });
}

function byIndentation(tokens: Token[]): Token[] {
  const marked: Token[] = [];
  const levels = [0];
  let depth = 0;
  for (const token of tokens) {
    const { indent } = token;
    if (indent !== undefined && depth === 0 && marked.at(-1)?.text !== "\\") {
      const mark = (text: string): number => marked.push({ ...token, text });
      if (indent > (levels.at(-1) ?? 0)) {
        levels.push(indent);
        mark(OPEN);
      }
      for (; indent < (levels.at(-1) ?? 0); levels.pop()) mark(CLOSE);
      mark(";");
    }
    depth = Math.max(0, depth + depthChange(token.text));
    marked.push(token);
  }
  return marked;
}

function byKeywords(tokens: Token[]): Token[] {
  const marked: Token[] = [];
  let opensAtLineEnd = false;
  let inParameters = false;
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1]?.text;
    const startsLine = token.indent !== undefined || before === ";";
    if (opensAtLineEnd && startsLine && before !== ",") {
      marked.push({ ...token, text: OPEN });
      opensAtLineEnd = false;
    }
    if (token.text === "|" && (inParameters || before === "do" || before === "{")) inParameters = !inParameters;
    else if (inParameters) continue;
    else if (before === ".") marked.push(token);
    else if (token.text === "do") {
      marked.push({ ...token, text: OPEN });
      opensAtLineEnd = false;
    } else {
      if ((startsLine || before === "=") && RUBY_OPENER.test(token.text)) opensAtLineEnd = true;
      marked.push(token.text === "end" ? { ...token, text: CLOSE } : token);
    }
  }
  return marked;
}
