export type Language = "js" | "python" | "go" | "rust" | "ruby" | "php" | "java";

export interface Token {
  /** A string literal of any style is written in double quotes, so that a change of quotes is no change. */
  text: string;
  line: number;
  /** The column, if it is the first token of its line. */
  indent: number | undefined;
  /** Whether it touches the token before it. */
  glued: boolean;
}

const LANGUAGES: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, "js"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.rb$/, "ruby"],
  [/\.php$/, "php"],
  [/\.(?:java|kt|scala|groovy|cs|swift|dart|c|cc|cpp)$/, "java"],
];

// Every closing mark is optional: a search that could fail would be repeated from each opening mark, in quadratic time.
const SLASH_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$(?![^]))`;
const quoted = (mark: string, stop = ""): string =>
  String.raw`${mark}[^${mark}\\${stop}]*(?:\\[^][^${mark}\\${stop}]*)*${mark}?`;
const triple = (mark: string): string => String.raw`${mark}{3}(?:\\[^]|[^\\])*?(?:${mark}{3}|\\?$(?![^]))`;
const ONE_LINE = `${quoted('"', "\n")}|${quoted("'", "\n")}`;
const MANY_LINES = `${quoted('"')}|${quoted("'")}`;

function lexer(comment: string, string: string, word = ""): RegExp {
  return new RegExp(String.raw`(\s+|${comment})|(${string})|${word}[\w$\x80-\uffff]+|=>|\+\+|--|[^]`, "my");
}

const LEXERS: Record<Language, RegExp> = {
  // An apostrophe inside a word is text in JSX.
  js: lexer(`${SLASH_COMMENT}|^#!.*`, String.raw`(?<!\w)(?:${ONE_LINE})|${quoted('"', "\n")}|${quoted("`")}`),
  python: lexer("#.*", `${triple('"')}|${triple("'")}|${ONE_LINE}`),
  go: lexer(SLASH_COMMENT, `${ONE_LINE}|\`[^\`]*\`?`),
  rust: lexer(SLASH_COMMENT, String.raw`b?r(#{0,9})"[^]*?(?:"\3|$(?![^]))|${quoted('"')}|'(?:\\.[^'\n]{0,8}|[^'\\])'`),
  ruby: lexer(
    "#.*|^=begin[^]*?(?:^=end|$(?![^]))|^__END__$[^]*",
    String.raw`${MANY_LINES}|%[wWiIqQr](?:\([^)]*\)?|\[[^\]]*\]?|\{[^}]*\}?)`,
    String.raw`<<[~-]?["']?[A-Z_]+["']?|(?<!:):\w+|\w+[?!:](?![:=])|`,
  ),
  php: lexer(String.raw`${SLASH_COMMENT}|#(?!\[).*|<\?php`, MANY_LINES, String.raw`<<<["']?\w+["']?|`),
  java: lexer(SLASH_COMMENT, `${triple('"')}|${ONE_LINE}`),
};
const REGEX_LITERAL = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*\/?/y;
const BEFORE_REGEX = /^(?:[(,=:[!&|?{;~]|=>|return|match|assert_match|when)$/;

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(([extension]) => extension.test(path))?.[1];
}

/** Code without its comments and layout. It never fails: text that it misreads is misread alike on both sides. */
export function tokenize(text: string, language: Language): Token[] {
  const source = text.replace(/\r\n?/g, "\n");
  const tokens: Token[] = [];
  const read = (pattern: RegExp, at: number): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(source);
  };
  let line = 1;
  let lineStart: number | undefined = 0;
  let glued = false;
  let heredoc: Token | undefined;
  for (let at = 0; at < source.length; ) {
    let [found = " ", blank, string] = read(LEXERS[language], at) ?? [];
    if (found === "/" && /js|ruby/.test(language) && BEFORE_REGEX.test(tokens.at(-1)?.text ?? ";"))
      found = string = read(REGEX_LITERAL, at)?.[0] ?? found;
    if (heredoc && blank?.includes("\n")) {
      found =
        read(new RegExp(String.raw`[^]*?(?:^[ \t]*${heredoc.text.replace(/\W/g, "")}\b|$(?![^]))`, "my"), at)?.[0] ??
        found;
      heredoc.text = `"${found.replace(/^[ \t]+/gm, "")}"`;
      heredoc = undefined;
    } else if (blank) {
      if (found.includes("\n")) lineStart = at + found.lastIndexOf("\n") + 1;
    } else {
      const indent = lineStart === undefined ? undefined : at - lineStart;
      tokens.push({ text: string ? requote(string) : found, line, indent, glued });
      if (found.startsWith("<<")) heredoc = tokens.at(-1);
      lineStart = undefined;
    }
    glued = !blank;
    for (let end = found.indexOf("\n"); end >= 0; end = found.indexOf("\n", end + 1)) line++;
    at += found.length;
  }
  return tokens;
}

function requote(literal: string): string {
  const content = /^["'`]/.test(literal) ? literal.slice(1, -1) : literal;
  return `"${content.replace(/\\(["'`])/g, "$1").replace(/\n[ \t]+/g, "\n")}"`;
}
