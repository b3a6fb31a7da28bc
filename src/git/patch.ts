import type { FileChange } from "./change.ts";
import { type Row, rowsOf } from "./line-diff.ts";

export interface Hunk {
  oldStart: number;
  newStart: number;
  rows: Row[];
}

const CONTEXT = 3;
const NOTICE_BYTES = 600;

/** A unified diff of at most `maxBytes`, unless that is too little even to say that it was cut. */
export function formatPatch(changes: FileChange[], maxBytes: number): string {
  const files = changes.map((change) => ({ path: change.path, text: formatFile(change) }));
  const whole = files.map((file) => file.text).join("");
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  // Small files are served first, so that padding in one file cannot push another out of sight.
  let room = Math.max(0, maxBytes - NOTICE_BYTES);
  const cut: string[] = [];
  for (const [index, file] of files.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const bytes = Buffer.from(file.text);
    const share = Math.floor(room / (files.length - index));
    if (bytes.length > share) {
      file.text = bytes.toString("utf8", 0, bytes.subarray(0, share).lastIndexOf("\n") + 1);
      cut.push(quotePath(file.path));
    }
    room -= Buffer.byteLength(file.text);
  }
  const shown = files.map((file) => file.text).join("");
  const missing = Buffer.byteLength(whole) - Buffer.byteLength(shown);
  const names = cut.join(", ");
  const list = names.length > 160 ? `${names.slice(0, 160)}...` : names;
  return `${shown}[The diff is cut: ${missing} bytes are not shown, from ${cut.length} of ${files.length} files: ${list}]\n`;
}

/** A path on one line, with anything that could not be seen spelled out. */
export function quotePath(path: string): string {
  if (!/[\p{C}\p{Zl}\p{Zp}"\\]/u.test(path)) return path;
  return JSON.stringify(path).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

function formatFile(change: FileChange): string {
  const { status, oldMode, mode } = change;
  const older = quotePath(`a/${change.oldPath}`);
  const newer = quotePath(`b/${change.path}`);
  const lines = [`diff --git ${older} ${newer}`];
  if (status === "added") lines.push(`new file mode ${mode}`);
  else if (status === "deleted") lines.push(`deleted file mode ${oldMode}`);
  else if (oldMode !== mode) lines.push(`old mode ${oldMode}`, `new mode ${mode}`);
  if (status === "renamed")
    lines.push(`rename from ${quotePath(change.oldPath)}`, `rename to ${quotePath(change.path)}`);
  if (change.content !== "text") {
    if (change.oldId !== change.id) lines.push(`[Not shown: ${change.content === "binary" ? "binary" : "too large"}]`);
    return `${lines.join("\n")}\n`;
  }
  const hunks = formatHunks(rowsOf(change));
  if (hunks)
    lines.push(`--- ${status === "added" ? "/dev/null" : older}`, `+++ ${status === "deleted" ? "/dev/null" : newer}`);
  return `${lines.join("\n")}\n${hunks}`;
}

/** The changed rows with their context. */
export function hunksOf(rows: Row[]): Hunk[] {
  const hunks: Hunk[] = [];
  let oldStart = 1;
  let newStart = 1;
  let open = false;
  for (const [index, row] of rows.entries()) {
    const shown = rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== " ");
    if (shown && !open) hunks.push({ oldStart, newStart, rows: [] });
    if (shown) hunks.at(-1)?.rows.push(row);
    open = shown;
    if (row.sign !== "+") oldStart++;
    if (row.sign !== "-") newStart++;
  }
  return hunks;
}

function formatHunks(rows: Row[]): string {
  return hunksOf(rows)
    .map((hunk) => {
      const range = (start: number, other: Row["sign"]): string => {
        const count = hunk.rows.filter(({ sign }) => sign !== other).length;
        return `${count === 0 ? start - 1 : start},${count}`;
      };
      const body = hunk.rows.map(
        ({ sign, raw }) => sign + (raw.endsWith("\n") ? raw : `${raw}\n\\ No newline at end of file\n`),
      );
      return `@@ -${range(hunk.oldStart, "+")} +${range(hunk.newStart, "-")} @@\n${body.join("")}`;
    })
    .join("");
}
