import { messageOf } from "../config/errors.ts";
import { printable } from "../firewall/text.ts";
import type { Field, Fields, Values } from "./fields.ts";
import { findSpans, SectionError, type Span } from "./spans.ts";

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
    if (span || rendered.length > 0) result = place(result, spans, field, rendered, next?.start);
  }
  return result;
}

export function flatten(value: string): string {
  const parts = printable(value).split("\n");
  return parts
    .map((part) => part.trim())
    .join(" ")
    .trim();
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

/** Puts a field's lines where it stands, before the field that follows it, or last, and keeps them apart from notes. */
function place(
  lines: string[],
  spans: Map<Field<unknown>, Span>,
  field: Field<unknown>,
  rendered: string[],
  next: number | undefined,
): string[] {
  const span = spans.get(field);
  const start = next ?? lines.findLastIndex((text) => text.trim()) + 1;
  const end = span?.end ?? start;
  const following = lines.findIndex((text, at) => at >= end && text.trim());
  const isNoteNext = following >= 0 && ![...spans.values()].some((each) => each.start === following);
  // An emptied field keeps its label above a note, which would otherwise seem to belong to the field before.
  const own = isNoteNext && rendered.length === 0 ? [`- ${field.label}:`] : rendered;
  const indent = lines[next ?? [...spans.values()].at(-1)?.start ?? -1]?.match(/^\s*/)?.[0] ?? "";
  const isAfterNote = next === undefined && ![...spans.values()].some((each) => each.end === start);
  return [
    ...lines.slice(0, start),
    ...(isAfterNote ? [""] : []),
    ...(span?.asides ?? []),
    ...own.map((text) => indent + text),
    ...(isNoteNext && following === end ? [""] : []),
    ...lines.slice(end),
  ];
}
