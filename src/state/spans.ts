import { distance } from "fastest-levenshtein";
import type { Field, Fields } from "./fields.ts";

/** A fault at a line of a section, counted from 0. */
export class SectionError extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

/** Where a field stands among its section's lines. */
export interface Span {
  start: number;
  end: number;
  items: string[];
  /** A person's comments and code blocks among the items. */
  asides: string[];
}

const FIELD =
  /^\s*([-+•–—]\s*|\*\s+|\d{1,3}[.)]\s+)?[*_`]{0,3}([a-z][a-z\s-]{0,30}?)[*_`]{0,3}\s?[:：][*_]{0,3}(?!\/\/)(.*)$/is;
const QUOTE = /^\s+> ?(.*)$/s;
const ITEM = /^\s+(?:[-*+•–]|\d+[.)])\s(.*)$/s;
const BULLET = /^\s*[-*+•–]\s/;

/** Finds the fields in a section. A line that could be read in two ways is refused. */
export function findSpans(lines: string[], fields: Fields): Map<Field<unknown>, Span> {
  const known = Object.values(fields);
  const inert = findInertLines(lines);
  const spans = new Map<Field<unknown>, Span>();
  let last: { field: Field<unknown>; span: Span; note?: number } | undefined;
  for (let at = 0; at < lines.length; at++) {
    const text = lines[at] ?? "";
    if (inert[at] || !text.trim()) continue;
    const isNested = last !== undefined && indentOf(text) > indentOf(lines[last.span.start]);
    const { field, rest } = readLabel(text, at, known) ?? {};
    if (last && last.field.shape !== "line") rejectLostItem(lines, at, last, isNested, field);
    if (!field) {
      if (last && !isNested) last.note ??= at;
      continue;
    }
    if (isNested && last?.note !== undefined)
      throw new SectionError(at, `${field.label} is indented under a note. Take the indent away, or reword it.`);
    if (spans.has(field)) throw new SectionError(at, `${field.label} is set twice. Keep one.`);
    const span = { start: at, end: at + 1, items: rest ? [rest] : [], asides: [] };
    if (field.shape !== "line") extend(span, field, lines, inert);
    spans.set(field, span);
    last = { field, span };
    at = span.end - 1;
  }
  return spans;
}

/** The first line that is written as one of these fields, if any. */
export function findFieldLine(lines: string[], fields: Field<unknown>[]): number | undefined {
  const inert = findInertLines(lines);
  const at = lines.findIndex((text, index) => {
    const [, bullet, label = ""] = text.match(FIELD) ?? [];
    return !inert[index] && bullet && fields.some((field) => isLabel(field, label));
  });
  return at < 0 ? undefined : at;
}

/** For each line, whether it lies in a code fence or an HTML comment, where nothing counts. */
export function findInertLines(lines: string[]): boolean[] {
  let open: { at: number; closer: string } | undefined;
  const inert = lines.map((text, at) => {
    if (open) {
      if (open.closer === "-->" ? text.includes("-->") : text.trim().startsWith(open.closer)) open = undefined;
      return true;
    }
    const fence = text.match(/^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/)?.[1];
    const isComment = /^\s*<!--/.test(text);
    if (fence || (isComment && !text.includes("-->"))) open = { at, closer: fence ?? "-->" };
    return Boolean(fence) || isComment;
  });
  if (open)
    throw new SectionError(open.at, `this is never closed, so it hides the rest. Close it with ${open.closer}.`);
  return inert;
}

function readLabel(
  text: string,
  at: number,
  known: Field<unknown>[],
): { field: Field<unknown>; rest: string } | undefined {
  const [, bullet, label, rest = ""] = text.match(FIELD) ?? [];
  if (!label) return undefined;
  const field = known.find((candidate) => isLabel(candidate, label));
  if (field && bullet) return { field, rest: rest.trim() };
  if (field) throw new SectionError(at, `write this as "- ${field.label}: …". If it is a note, reword it.`);
  const near = bullet && known.find((candidate) => isTypo(nameOf(label), candidate.label.toLowerCase()));
  if (!near) return undefined;
  throw new SectionError(at, `"${label}" is not a field. Did you mean "${near.label}"? If it is a note, reword it.`);
}

function isLabel(field: Field<unknown>, label: string): boolean {
  return field.label.toLowerCase() === nameOf(label);
}

function nameOf(label: string): string {
  return label.trim().toLowerCase().replace(/\s+/g, " ");
}

function isTypo(name: string, label: string): boolean {
  const swapped = name.length === label.length && [...name].sort().join() === [...label].sort().join();
  return name.length > 3 && name !== "note" && distance(name, label) <= (swapped ? 2 : 1);
}

function indentOf(text = ""): number {
  return text.search(/\S/);
}

/** Takes in the lines that are indented below the field. */
function extend(span: Span, field: Field<unknown>, lines: string[], inert: boolean[]): void {
  for (let at = span.end; at < lines.length; at++) {
    const text = lines[at] ?? "";
    if (indentOf(text) < 0 || inert[at]) continue;
    if (indentOf(text) <= indentOf(lines[span.start])) return;
    const item = text.match(field.shape === "text" ? QUOTE : ITEM)?.[1];
    if (field.shape === "text") span.items.push(item ?? text.trim());
    else span.items.push(item?.trim() ?? [span.items.pop(), text.trim()].filter(Boolean).join(" "));
    span.asides.push(...lines.slice(span.end, at).filter((_, index) => inert[span.end + index]));
    span.end = at + 1;
  }
}

/** Refuses a line below a text or a list that would pass for a note, though it looks like more of the value. */
function rejectLostItem(
  lines: string[],
  at: number,
  { field, span, note }: { field: Field<unknown>; span: Span; note?: number },
  isNested: boolean,
  found: Field<unknown> | undefined,
): void {
  const text = lines[at] ?? "";
  if (!found && at === span.end && (span.items.length === 0 || /^\s*[-*+]\s+\[[ x]?\]/i.test(text))) {
    throw new SectionError(at, `Indent this if it belongs to ${field.label}. If it is a note, put a blank line above.`);
  }
  if (note === undefined || !isNested || !(field.shape === "text" ? QUOTE : ITEM).test(text)) return;
  const owner = lines[note] ?? "";
  const isHeading = owner.trimEnd().endsWith(":");
  const isAttached = Boolean(lines[at - 1]?.trim()) || (isHeading && at === note + 2);
  if (field.shape === "list" && note > span.end && (isHeading || BULLET.test(owner)) && isAttached) return;
  throw new SectionError(
    at,
    `this could belong to ${field.label}, or to the note above. Move the note below ${field.label}, and indent none of it.`,
  );
}
