import { type Region, regionsOf } from "./markdown.ts";
import { printable } from "./text.ts";
import { withoutInvisible, withoutSmuggled } from "./unicode.ts";

/**
 * Splits Markdown into what a reader of the rendered page sees, still as Markdown, and what only the source holds.
 * `cutOff` is what followed it before a size limit applied.
 */
export function splitHidden(markdown: string, cutOff = ""): { visible: string; hidden: string[] } {
  const regions = regionsOf(markdown);
  const source: Source = {
    text: markdown,
    lower: markdown.replace(/[A-Z]+/g, (s) => s.toLowerCase()),
    absent: new Set(),
    closedLater: cutOff.includes("-->"),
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
      const code = withoutSmuggled(markdown.slice(at, region.end)).replace(FENCE_REMARK, (_, fence, remark) => {
        hidden.push(remark);
        return fence;
      });
      visible += withoutInvisible(prose) + code;
      prose = "";
      at = region.end;
      continue;
    }
    const markup =
      region?.kind === "definition" && !markdown.startsWith("[^", region.start)
        ? definition(source, region)
        : readMarkup(source, at, region);
    const { end, shown } = markup ?? { end: at + 1, shown: markdown.charAt(at) };
    if (shown !== markdown.slice(at, end)) hidden.push(markdown.slice(at, end));
    prose += shown;
    at = end;
  }
  return { visible: printable(visible + withoutInvisible(prose)), hidden };
}

/** `absent` remembers the closers that the rest of the text lacks, so that none is looked for twice. */
type Source = { text: string; lower: string; absent: Set<string>; closedLater: boolean };
type Markup = { end: number; shown: string };

const CLOSERS = { "<!--": "-->", "<![cdata[": "]]>", "<?": "?>", "<!": ">" };
const TAG = /<(\/?[a-z][a-z0-9-]{0,30})((?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>`]+))?){0,50})\s*\/?>/iy;
const ATTRIBUTE = /\s+([\w:.-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?/g;
const UNSEEN_ELEMENT = /^(?:script|style|template|noscript|noembed|noframes|iframe|object|title|rp|svg|math)$/;
const UNSEEN_STYLE =
  /display ?: ?none|visibility ?: ?hidden|(?:font-size|opacity|height) ?: ?0(?![.\d])|color ?: ?(?:white|transparent|#fff)/i;
// GitHub renders these and drops most of their attributes. Another short tag, such as `<T>` or `<Foo a="1">`, is code
// that its author forgot to fence.
const RENDERED_ELEMENT =
  /^(?:a|img|source|picture|video|div|span|p|b|i|u|s|em|strong|sub|sup|br|hr|h[1-6]|ul|ol|li|dl|dt|dd|table|thead|tbody|tr|td|th|details|summary|blockquote|pre|code|kbd|ins|del|q|abbr|font|small)$/;
const IMAGE = /!\[(?:[^[\]\\]|\\.|\[[^[\]]*\])*(?=\][([])/sy;
const LINK_TARGET =
  /\]\(\s*(<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))+)\s+(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\([^()]*\))\s*\)/sy;
// After an opening fence only the name of the language has any effect.
const FENCE_REMARK = /^((?:`{3,}(?!`)(?![^\n]*`)|~{3,}(?!~))[ \t]*[^\s]+)([ \t]+\S[^\n]*)/;
const FOOTNOTE = /\[\^[^\s[\]]{1,100}\]:[^\n]*(?:\n[^\n[]+)*/y;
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
      return comment(source, at, inHtml || source.closedLater) ?? element(source, at);
    case "!":
      return replace(IMAGE, () => "![image");
    case "]":
      return replace(LINK_TARGET, (match) => `](${match[1]})`);
    case "[":
      if (text[at + 1] === "^" && (text[at - 1] ?? "\n") === "\n")
        return isUsed(source, at) ? undefined : replace(FOOTNOTE, () => "");
      return /[\w\])]/.test(text.charAt(at - 1)) ? undefined : replace(EMPTY_LINK, () => "");
    case "\\":
      return replace(UNSEEN_MATH, () => "") ?? (inHtml ? undefined : replace(/\\[\\<![\]]/y, (match) => match[0]));
    default:
      return undefined;
  }
}

function comment(source: Source, at: number, hidesRest: boolean): Markup | undefined {
  const [opener, closer] = Object.entries(CLOSERS).find(([start]) => source.lower.startsWith(start, at)) ?? [];
  if (!closer) return undefined;
  const end = endOf(source, closer, at + 2);
  if (end !== undefined) return { end, shown: "" };
  // An unclosed comment that starts a block hides the rest of the page; within a paragraph it is plain text.
  return opener === "<!--" && hidesRest ? { end: source.text.length, shown: "" } : undefined;
}

function element(source: Source, at: number): Markup | undefined {
  const match = matchAt(TAG, source.text, at);
  if (!match) return undefined;
  const [tag, name = "", rest = ""] = match;
  const kind = name.toLowerCase().replace("/", "");
  const end = at + tag.length;
  const attributes = [...rest.matchAll(ATTRIBUTE)];
  const unseen = attributes.some(
    ([, key = "", value = ""]) => /^hidden$/i.test(key) || (/^style$/i.test(key) && UNSEEN_STYLE.test(value)),
  );
  const closed =
    !name.startsWith("/") && (unseen || UNSEEN_ELEMENT.test(kind)) ? endOfElement(source, kind, end) : undefined;
  if (closed !== undefined) return { end: closed, shown: `[hidden ${kind} element removed]` };
  if (rest === "") return undefined;
  if (!RENDERED_ELEMENT.test(kind) && rest.trim().split(/\s+/).length <= 3) return undefined;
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

/** A definition is never shown, but its address stays if the text links to it. */
function definition(source: Source, { start, end }: Region): Markup {
  const whole = source.text.slice(start, end);
  if (!isUsed(source, start)) return { end, shown: "" };
  return { end, shown: /^[^\]]*\]:\s*<?https?:\S*/.exec(whole)?.[0] ?? "" };
}

/** Whether the label that starts here occurs anywhere else. */
function isUsed({ lower }: Source, start: number): boolean {
  const label = lower.slice(start, lower.indexOf("]", start) + 1);
  return lower.indexOf(label) < start || lower.lastIndexOf(label) > start;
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
