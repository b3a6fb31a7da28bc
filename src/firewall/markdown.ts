import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Span } from "./secret-patterns.ts";

export type Region = Span & { kind: "code" | "html" | "definition" };

// These take quadratic time on hostile text, and none of them moves a block's boundaries.
const SLOW_CONSTRUCTS = ["attention", "htmlText", "labelStartLink", "labelStartImage", "labelEnd", "autolink"];
const CONTAINER = /[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]))/.source;
const DEEP_NESTING = new RegExp(`^(?:${CONTAINER}){9}`, "gm");
// The parser is kept from that depth, so there a definition is taken to last until the next blank line.
const DEEP_DEFINITION = new RegExp(
  String.raw`^((?:${CONTAINER}){9,}[ \t]*)\[(?!\^)(?:[^[\]\\]|\\.)+\]:[^\n]*(?:\n(?![ \t>]*$)[^\n]*)*`,
  "gms",
);
const KINDS: Record<string, Region["kind"]> = {
  code: "code",
  inlineCode: "code",
  html: "html",
  definition: "definition",
};

/** Where Markdown has code, blocks of HTML and link definitions, in order. */
export function regionsOf(markdown: string): Region[] {
  // Same length, so that offsets hold; the parser would skip a byte order mark.
  const flattened = markdown.replace(/^\uFEFF/, "x").replace(DEEP_NESTING, (prefix) => `${prefix.slice(0, -1)}x`);
  const parsed = collect(fromMarkdown(flattened, { extensions: [{ disable: { null: SLOW_CONSTRUCTS } }] }));
  const deep = deepDefinitions(markdown).filter(
    ({ start: at }) => !parsed.some(({ start, end }) => start <= at && at < end),
  );
  return [...parsed, ...deep].sort((a, b) => a.start - b.start);
}

function deepDefinitions(markdown: string): Region[] {
  return [...markdown.matchAll(DEEP_DEFINITION)].map(({ 0: whole, 1: containers = "", index }) => ({
    kind: "definition",
    start: index + containers.length,
    end: index + whole.length,
  }));
}

function collect(node: Nodes): Region[] {
  const kind = KINDS[node.type];
  if (kind) return [{ kind, start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 }];
  return "children" in node ? node.children.flatMap(collect) : [];
}
