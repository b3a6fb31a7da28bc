import { type Region, regionsOf } from "./markdown.ts";
import { printable } from "./text.ts";
import { withoutInvisible, withoutSmuggled } from "./unicode.ts";

/** Splits Markdown into what a reader of the rendered page sees, still as Markdown, and what only the source holds. */
export function splitHidden(markdown: string): { visible: string; hidden: string[] } {
  const regions = regionsOf(markdown);
  const source: Source = {
    text: markdown,
    lower: markdown.replace(/[A-Z]+/g, (s) => s.toLowerCase()),
    absent: new Set(),
  };
  const hidden: string[] = [];
  let visible = "";
  let prose = "";
  let index = 0;
  for (let at = 0; at < markdown.length; ) {
    while ((regions[index]?.end ?? Number.POSITIVE_INFINITY) <= at) index++;
    const next = regions[index];
    const region = next && next.start <= at ? next : undefined;
    if (region?.kind === "code" && region.start === at) {
      // In code an invisible character may be the bug itself, so it is shown.
      visible += withoutInvisible(prose) + withoutSmuggled(markdown.slice(at, region.end));
      prose = "";
      at = region.end;
      continue;
    }
    const markup = region?.kind === "definition" ? definition(source, region) : readMarkup(source, at, region);
    const { end, shown } = markup ?? { end: at + 1, shown: markdown.charAt(at) };
    if (shown !== markdown.slice(at, end)) hidden.push(markdown.slice(at, end));
    prose += shown;
    at = end;
  }
  return { visible: printable(visible + withoutInvisible(prose)), hidden };
}

/** `absent` remembers the closers that the rest of the text lacks, so that none is looked for twice. */
type Source = { text: string; lower: string; absent: Set<string> };
type Markup = { end: number; shown: string };

const CLOSERS = { "<!--": "-->", "<![cdata[": "]]>", "<?": "?>", "<!": ">" };
const TAG = /<([a-z][a-z0-9-]{0,30})((?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>`]+))?){0,50})\s*\/?>/iy;
const ATTRIBUTE = /\s+([\w:.-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?/g;
const UNSEEN_ELEMENT = /^(?:script|style|template|noscript|noembed|noframes|iframe|object|title|rp|svg|math)$/;
const UNSEEN_STYLE =
  /display ?: ?none|visibility ?: ?hidden|(?:font-size|opacity|height) ?: ?0(?![.\d])|color ?: ?(?:white|transparent|#fff)/i;
// GitHub renders these and drops most of their attributes. Anything else, such as `<T>` or `<Foo bar="1">`, is kept as written.
const RENDERED_ELEMENT =
  /^(?:a|img|source|picture|video|div|span|p|b|i|u|s|em|strong|sub|sup|br|hr|h[1-6]|ul|ol|li|dl|dt|dd|table|thead|tbody|tr|td|th|details|summary|blockquote|pre|code|kbd|ins|del|q|abbr|font|small)$/;
const IMAGE = /!\[(?:[^[\]\\]|\\.|\[[^[\]]*\])*(?=\][([])/sy;
const LINK_TARGET =
  /\]\(\s*(<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))+)\s+(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\([^()]*\))\s*\)/sy;
const EMPTY_LINK = /\[\s*\]\([^()]*\)/y;
const UNSEEN_MATH = /\\(?:[hv]?phantom|(?:text)?color\{(?:white|transparent)\})\{(?:[^{}]|\{[^{}]*\})*\}/y;

function readMarkup(source: Source, at: number, region: Region | undefined): Markup | undefined {
  const { text } = source;
  const inHtml = region?.kind === "html";
  const replace = (pattern: RegExp, shown: (match: RegExpExecArray) => string): Markup | undefined => {
    const match = matchAt(pattern, text, at);
    return match ? { end: at + match[0].length, shown: shown(match) } : undefined;
  };
  switch (text[at]) {
    case "<":
      return comment(source, at, inHtml) ?? element(source, at);
    case "!":
      return replace(IMAGE, () => "![image");
    case "]":
      return replace(LINK_TARGET, (match) => `](${match[1]})`);
    case "[":
      return /[\w\])]/.test(text.charAt(at - 1)) ? undefined : replace(EMPTY_LINK, () => "");
    case "\\":
      return replace(UNSEEN_MATH, () => "") ?? (inHtml ? undefined : replace(/\\[\\<![\]]/y, (match) => match[0]));
    default:
      return undefined;
  }
}

function comment(source: Source, at: number, inHtml: boolean): Markup | undefined {
  const [opener, closer] = Object.entries(CLOSERS).find(([start]) => source.lower.startsWith(start, at)) ?? [];
  if (!closer) return undefined;
  const end = endOf(source, closer, at + 2);
  if (opener === "<!--") {
    // An unclosed comment that starts a block hides the rest of the page; within a paragraph it is plain text.
    if (end === undefined) return inHtml ? { end: source.text.length, shown: "" } : undefined;
    return { end, shown: "" };
  }
  return end === undefined ? undefined : { end, shown: "" };
}

function element(source: Source, at: number): Markup | undefined {
  const match = matchAt(TAG, source.text, at);
  if (!match) return undefined;
  const [tag, name = "", rest = ""] = match;
  const kind = name.toLowerCase();
  const end = at + tag.length;
  const attributes = [...rest.matchAll(ATTRIBUTE)];
  const unseen = attributes.some(
    ([, key = "", value = ""]) => /^hidden$/i.test(key) || (/^style$/i.test(key) && UNSEEN_STYLE.test(value)),
  );
  const closed = unseen || UNSEEN_ELEMENT.test(kind) ? endOfElement(source, kind, end) : undefined;
  if (closed !== undefined) return { end: closed, shown: `[hidden ${kind} element removed]` };
  if (!RENDERED_ELEMENT.test(kind) || !rest.includes("=")) return undefined;
  const addresses = attributes.filter(([, key = "", value = ""]) => /^(?:href|src)$/i.test(key) && !/\s/.test(value));
  return { end, shown: `<${name}${addresses.map(([attribute]) => attribute).join("")}>` };
}

/** The end of the closing tag that balances an opening one, or of the last closing tag if none does. */
function endOfElement(source: Source, name: string, from: number): number | undefined {
  let end: number | undefined;
  for (let open = 1, at = from; open > 0; at = end) {
    const next = endOf(source, `</${name}>`, at);
    if (next === undefined) break;
    open += source.lower.slice(at, next).split(new RegExp(`<${name}[\\s>]`)).length - 2;
    end = next;
  }
  return end;
}

/** A definition is never shown. Its address stays if the text uses its label; a footnote is shown when it is used. */
function definition({ text, lower }: Source, { start, end }: Region): Markup {
  const [, label = "", address = ""] = /^(\[(?:[^\]\\]|\\.)*\]):\s*(\S*)/s.exec(text.slice(start, end)) ?? [];
  const name = lower.slice(start, start + label.length);
  const used = lower.indexOf(name) < start || lower.lastIndexOf(name) > start;
  if (used && label.startsWith("[^")) return { end, shown: text.slice(start, end) };
  return { end, shown: used && /^<?https?:/.test(address) ? `${label}: ${address}` : "" };
}

function endOf({ lower, absent }: Source, closer: string, from: number): number | undefined {
  const start = absent.has(closer) ? -1 : lower.indexOf(closer, from);
  if (start >= 0) return start + closer.length;
  absent.add(closer);
  return undefined;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
