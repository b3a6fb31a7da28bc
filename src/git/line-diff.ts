import { diffArrays } from "diff";
import type { FileChange, Line } from "./change.ts";

/** One line of a file's diff. `raw` keeps its line ending. */
export interface Row {
  sign: " " | "-" | "+";
  raw: string;
}

// The search is quadratic in the number of edits. Past this, the changed stretch counts as rewritten.
const MAX_EDITS = 1000;

export function diffLines(before: string, after: string): Pick<FileChange, "added" | "removed"> {
  const older = splitLines(before);
  const newer = splitLines(after);
  const shorter = Math.min(older.length, newer.length);
  let head = 0;
  while (head < shorter && older[head] === newer[head]) head++;
  let tail = 0;
  while (head + tail < shorter && older.at(-1 - tail) === newer.at(-1 - tail)) tail++;

  const middle = (lines: string[]): Line[] =>
    lines.slice(head, lines.length - tail).map((text, index) => ({ number: head + index + 1, text }));
  const removed = middle(older);
  const added = middle(newer);
  const kept = keptLines(removed, added);
  const changed = (lines: Line[]): Line[] =>
    lines.filter((line) => !kept.has(line)).map(({ number, text }) => ({ number, text: text.replace(/\r?\n$/, "") }));
  return { added: changed(added), removed: changed(removed) };
}

/** Every line of both sides, in the order of a unified diff. */
export function rowsOf({ before, after, added, removed }: FileChange): Row[] {
  const older = splitLines(before);
  const newer = splitLines(after);
  const gone = new Set(removed.map((line) => line.number));
  const fresh = new Set(added.map((line) => line.number));
  const rows: Row[] = [];
  for (let left = 0, right = 0; left < older.length || right < newer.length; ) {
    if (gone.has(left + 1)) rows.push({ sign: "-", raw: older[left++] ?? "" });
    else if (fresh.has(right + 1)) rows.push({ sign: "+", raw: newer[right++] ?? "" });
    else {
      rows.push({ sign: " ", raw: newer[right++] ?? "" });
      left++;
    }
  }
  return rows;
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function keptLines(older: Line[], newer: Line[]): Set<Line> {
  // A line that only one side has cannot match. Leaving those out keeps a large honest change within MAX_EDITS.
  const alsoIn = (lines: Line[], others: Line[]): Line[] => {
    const texts = new Set(others.map((line) => line.text));
    return lines.filter((line) => texts.has(line.text));
  };
  const left = alsoIn(older, newer);
  const right = alsoIn(newer, older);
  const parts = diffArrays(left, right, { comparator: (a, b) => a.text === b.text, maxEditLength: MAX_EDITS });
  if (!parts) return new Set();
  const edited = new Set(parts.flatMap((part) => (part.added || part.removed ? part.value : [])));
  return new Set([...left, ...right].filter((line) => !edited.has(line)));
}
