import stringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";
import { table } from "./print.ts";

/** Text gets a column of its own only where this much of the window is left for it. */
const NARROWEST = 30;
/** Room for the time that `logs` puts in front. */
const MARGIN = 9;

/** In a terminal, long text goes on below its own start. Anywhere else it stays one line, for grep. */
export function fold(prefix: string, text: string): string[] {
  const indent = stringWidth(prefix);
  const room = (process.stdout.columns ?? 0) - indent - MARGIN;
  if (room < NARROWEST) return [(prefix + text).trimEnd()];
  const lines = wrapAnsi(text, room, { hard: true }).split("\n");
  return lines.map((line, at) => ((at === 0 ? prefix : " ".repeat(indent)) + line).trimEnd());
}

/** A table whose last column is folded. */
export function foldedTable(rows: string[][], indent: string): string[] {
  const prefixes = table(
    rows.map((row) => row.with(-1, "|")),
    indent,
  );
  return prefixes.flatMap((prefix, at) => fold(prefix.slice(0, -1), rows[at]?.at(-1) ?? ""));
}
