import type { Span } from "./secret-patterns.ts";

/** Shorter values, such as the "none" that a local model takes for a key, occur in honest text. */
const SHORTEST_VALUE = 8;
const SHORTEST_SKELETON = 16;
const PUNCTUATION = /\\[nrt]|[^A-Za-z0-9]/g;

/** Makes a search for the credentials that the runner holds: as they are, encoded, or split into pieces. */
export function createCredentialSearch(credentials: string[]): (text: string) => Span[] {
  const values = credentials.map((value) => value.trim()).filter((value) => value.length >= SHORTEST_VALUE);
  const forms = [...new Set(values.flatMap(encodings))];
  const skeletons = [...new Set(forms.map(skeleton))].filter((form) => form.length >= SHORTEST_SKELETON);
  return (text) => [...occurrences(text, forms), ...splitOccurrences(text, skeletons)];
}

function encodings(value: string): string[] {
  const bytes = Buffer.from(value);
  const hex = bytes.toString("hex");
  const hexForms = [hex, hex.toUpperCase()].flatMap((digits) =>
    ["$&", "%$&", "\\x$&", "0x$&"].map((form) => digits.replace(/../g, form)),
  );
  const base64Forms = [bytes.toString("base64"), ...[0, 1, 2].map((offset) => base64Within(bytes, offset))];
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(bytes.toString()),
    [...value].reverse().join(""),
    ...hexForms,
    ...base64Forms,
  ];
}

/** The characters that stay the same wherever the value sits in longer encoded text, such as `user:token`. */
function base64Within(bytes: Buffer, offset: number): string {
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
  return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
}

/** Letters and digits only: what is left is the same however a value is quoted, joined or wrapped. */
function skeleton(text: string): string {
  return text.replace(PUNCTUATION, "");
}

function occurrences(text: string, needles: string[]): Span[] {
  const spans: Span[] = [];
  for (const needle of needles) {
    for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + needle.length)) {
      spans.push({ start, end: start + needle.length });
    }
  }
  return spans;
}

/** Gives a span for each piece, so that the quotes and commas between the pieces stay. */
function splitOccurrences(text: string, skeletons: string[]): Span[] {
  if (skeletons.length === 0) return [];
  const letters = skeleton(text);
  const found = occurrences(letters, skeletons);
  if (found.length === 0) return [];
  const secret = new Uint8Array(letters.length);
  for (const { start, end } of found) secret.fill(1, start, end);
  const spans: Span[] = [];
  let position = 0;
  for (const { 1: piece, index } of text.matchAll(/\\[nrt]|([A-Za-z0-9]+)/g)) {
    if (piece === undefined) continue;
    const marks = secret.subarray(position, position + piece.length);
    if (marks.includes(1)) spans.push({ start: index + marks.indexOf(1), end: index + marks.lastIndexOf(1) + 1 });
    position += piece.length;
  }
  return spans;
}
