import { distance } from "fastest-levenshtein";
import { messageOf } from "../config/errors.ts";
import { printable } from "../firewall/text.ts";
import type { Field, Fields, Values } from "./fields.ts";

/** A fault at a line of a section, counted from 0. */
export class SectionError extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

/** Where a field stands among its section's lines. */
interface Span {
  start: number;
  end: number;
  items: string[];
}

const FIELD = /^\s*([-*+]\s+)?\**([a-z][a-z\s-]{0,30}?)\**\s?:\**(?!\/\/)(.*)$/is;
const QUOTE = /^\s+> ?(.*)$/s;
const ITEM = /^\s+(?:[-*+]|\d+[.)])\s(.*)$/s;

export function readFields<Of extends Fields>(lines: string[], fields: Of): Values<Of> {
  const spans = findSpans(lines, fields);
  const values = Object.entries(fields).map(([key, field]) => {
    const span = spans.get(field);
    try {
      return [key, field.parse(span?.items ?? [])];
    } catch (error) {
      throw new SectionError(span?.start ?? 0, `${field.label} ${messageOf(error)}`);
    }
  });
  return Object.fromEntries(values);
}

/** Rewrites just the given fields. Every other line, a person's notes among them, stays as it is. */
export function writeFields<Of extends Fields>(lines: string[], fields: Of, values: Partial<Values<Of>>): string[] {
  let result = lines;
  const order = Object.values(fields);
  for (const [key, field] of Object.entries(fields)) {
    if (!(key in values)) continue;
    const spans = findSpans(result, fields);
    const rendered = render(field, field.format(values[key]));
    const span = spans.get(field);
    const next = order
      .slice(order.indexOf(field))
      .map((each) => spans.get(each))
      .find(Boolean);
    if (next) result = result.toSpliced(next.start, span ? span.end - span.start : 0, ...rendered);
    else if (rendered.length > 0) result = append(result, spans, rendered);
  }
  return result;
}

/** For each line, whether it lies in a code fence or an HTML comment, where nothing counts. */
export function findInertLines(lines: string[]): boolean[] {
  let open: { at: number; closer: string } | undefined;
  const inert = lines.map((text, at) => {
    if (open) {
      if (open.closer === "-->" ? text.includes("-->") : text.trim().startsWith(open.closer)) open = undefined;
      return true;
    }
    const fence = text.match(/^ {0,3}(`{3,}(?!.*`)|~{3,})/)?.[1];
    const isComment = /^\s*<!--/.test(text);
    if (fence || (isComment && !text.includes("-->"))) open = { at, closer: fence ?? "-->" };
    return Boolean(fence) || isComment;
  });
  if (open)
    throw new SectionError(open.at, `this is never closed, so it hides the rest. Close it with ${open.closer}.`);
  return inert;
}

/** The line that sets a field, if any. */
export function findField(lines: string[], field: Field<unknown>): number | undefined {
  return findSpans(lines, { field }).get(field)?.start;
}

export function flatten(value: string): string {
  const parts = printable(value).split("\n");
  return parts
    .map((part) => part.trim())
    .join(" ")
    .trim();
}

function findSpans(lines: string[], fields: Fields): Map<Field<unknown>, Span> {
  const known = Object.values(fields);
  const inert = findInertLines(lines);
  const spans = new Map<Field<unknown>, Span>();
  for (let at = 0; at < lines.length; at++) {
    const [, bullet, label, rest = ""] = (inert[at] ? null : lines[at]?.match(FIELD)) ?? [];
    if (!label) continue;
    const name = label.trim().toLowerCase().replace(/\s+/g, " ");
    const field = known.find((candidate) => candidate.label.toLowerCase() === name);
    if (!field) {
      const near = bullet && known.find((candidate) => isTypo(name, candidate.label.toLowerCase()));
      if (near)
        throw new SectionError(
          at,
          `"${label}" is not a field. Did you mean "${near.label}"? If it is a note, reword it.`,
        );
      continue;
    }
    if (!bullet) throw new SectionError(at, `write this as "- ${field.label}: …". If it is a note, reword it.`);
    if (spans.has(field)) throw new SectionError(at, `${field.label} is set twice. Keep one.`);
    const span = { start: at, end: at + 1, items: rest.trim() ? [rest.trim()] : [] };
    if (field.shape !== "line") extend(span, field, lines, inert);
    spans.set(field, span);
    at = span.end - 1;
  }
  return spans;
}

function isTypo(name: string, label: string): boolean {
  const swapped = name.length === label.length && [...name].sort().join() === [...label].sort().join();
  return name.length > 3 && name !== "note" && distance(name, label) <= (swapped ? 2 : 1);
}

/** Takes in the lines that are indented below the field. */
function extend(span: Span, field: Field<unknown>, lines: string[], inert: boolean[]): void {
  const indent = (at: number): number => lines[at]?.search(/\S/) ?? 0;
  for (let at = span.end; at < lines.length; at++) {
    const text = lines[at] ?? "";
    if (indent(at) < 0 || inert[at]) continue;
    if (indent(at) <= indent(span.start)) return;
    const item = text.match(field.shape === "text" ? QUOTE : ITEM)?.[1];
    if (field.shape === "text") span.items.push(item ?? text.trim());
    else span.items.push(item?.trim() ?? [span.items.pop(), text.trim()].filter(Boolean).join(" "));
    span.end = at + 1;
  }
}

// Every line of a value gets a prefix, so no text can pose as a heading or a field.
function render({ label, shape }: Field<unknown>, items: string[]): string[] {
  const lines =
    shape === "text" ? items.flatMap((item) => printable(item).split("\n")) : items.map(flatten).filter(Boolean);
  const [first] = lines;
  if (first === undefined) return [];
  if (shape === "line" || (lines.length === 1 && first === first.trim() && !first.startsWith("[")))
    return [`- ${label}: ${first}`];
  return [`- ${label}:`, ...lines.map((text) => (shape === "text" ? `  >${text && " "}${text}` : `  - ${text}`))];
}

/** Adds a field below the last one, and below any note that is indented under that. */
function append(lines: string[], spans: Map<unknown, Span>, rendered: string[]): string[] {
  const last = [...spans.values()].at(-1);
  if (!last) return [...lines.slice(0, lines.findLastIndex((text) => text.trim()) + 1), "", ...rendered, ""];
  let end = last.end;
  for (let at = end; at < lines.length && !/^\S/.test(lines[at] ?? ""); at++) if (lines[at]?.trim()) end = at + 1;
  return lines.toSpliced(end, 0, ...rendered);
}
