import { homedir } from "node:os";
import { parseJson } from "../config/json.ts";
import { createCredentialSearch } from "./credentials.ts";
import { matchSecrets, type Span } from "./secret-patterns.ts";
import { printable } from "./text.ts";

const MASK = "[redacted]";
const MOST_PASSES = 10;
// A path starts here: `src/home/page.ts` and `example.com/home/about` are nobody's home.
const PATH_START = String.raw`(?<=^|[^\w.~\]})-]|\\[nrt]|[\[;]\d{1,3}m|(?<!\S)-[A-Za-z])`;
const NAME = String.raw`[\p{L}\p{N}_-]{1,64}(?:[.@][\p{L}\p{N}_-]{1,64}){0,4}`;
const SPACED_NAME = String.raw`${NAME}(?:(?: ${NAME}){1,2}(?=\\\\|\\[^nrt"]|/))?`;
const SLASH = String.raw`(?:\\{1,8}|/)`;
const HOMES = [
  `(?:/var|/usr|/export|/mnt/[a-z]|/[a-z]|/Volumes/${NAME})?/(?:home|Users)/${NAME}`,
  `/?[A-Za-z]:${SLASH}[Uu]sers${SLASH}${SPACED_NAME}`,
];

/** Makes a function that masks credentials and shortens home folders to `~`. A line of JSON stays valid JSON. */
export function createRedactor(credentials: string[]): (text: string) => string {
  const findCredentials = createCredentialSearch(credentials.filter((value) => !MASK.includes(value.trim())));
  const homes = homePattern(homedir());
  const pass = (text: string): string => {
    const masked = replaceSpans(text, [...findCredentials(text), ...matchSecrets(text)], MASK);
    const paths = [...masked.matchAll(homes)].map(({ 0: path, index }) => ({ start: index, end: index + path.length }));
    return replaceSpans(masked, paths, "~");
  };
  const redact = (text: string): string => {
    let before = text;
    let after = pass(text);
    if (after === text) return text;
    // A mask gives what was glued to the secret a start of its own.
    for (let passes = 1; after !== before && passes < MOST_PASSES; passes++) [before, after] = [after, pass(after)];
    // A credential can be a bare number in JSON, where no mask fits.
    return parseJson(text) !== undefined && parseJson(after) === undefined ? JSON.stringify(after) : after;
  };
  return (text) => {
    const masked = redact(text);
    if (!masked.includes("\x1b")) return masked;
    // Colours are dropped wherever text is shown or committed, which joins a secret that they had split.
    const shown = printable(masked);
    const again = redact(shown);
    return again === shown ? masked : again;
  };
}

/** Masks what looks like a secret, and leaves all else as it is. */
export function maskSecrets(text: string): string {
  return replaceSpans(text, matchSecrets(text), MASK);
}

function homePattern(home: string): RegExp {
  const literal = home.replace(/\/$/, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const own = literal === "" ? [] : [String.raw`${literal}(?![\p{L}\p{N}_-]|\.\w)`];
  return new RegExp(`${PATH_START}(?:${[...own, ...HOMES].join("|")})`, "gu");
}

function replaceSpans(text: string, spans: Span[], replacement: string): string {
  let result = "";
  let done = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) result += withoutOpenEscape(text.slice(done, start)) + replacement;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** A match that begins at the `n` of `\n` takes the backslash with it. */
function withoutOpenEscape(text: string): string {
  const end = text.length - (/\\(u[0-9a-f]{0,3})$/i.exec(text.slice(-5))?.[1]?.length ?? 0);
  let start = end;
  while (text[start - 1] === "\\") start--;
  return (end - start) % 2 === 1 ? text.slice(0, end - 1) : text;
}
