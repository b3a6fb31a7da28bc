import { createHash } from "node:crypto";
import type { FileChange } from "./change.ts";
import { rowsOf } from "./line-diff.ts";

/**
 * Twelve hex digits that an approval is bound to. An edit is placed by its neighbours and by the blocks around it,
 * never by its line number, so a rebase over changes elsewhere in the file keeps the fingerprint.
 */
export function fingerprintOf(changes: FileChange[]): string {
  const files = changes.map((change) => {
    const content = change.content === "text" ? placedEdits(change) : [change.oldId, change.id];
    return JSON.stringify([change.oldPath, change.path, change.oldMode, change.mode, change.content, content]);
  });
  return createHash("sha256").update(files.sort().join("\n")).digest("hex").slice(0, 12);
}

function placedEdits(change: FileChange): string[] {
  const parts: string[] = [];
  // The last unchanged line that is not blank, after the less indented lines that enclose it.
  const outline: { indent: number; raw: string; told: boolean }[] = [];
  let blanks = 0;
  let editing = false;
  for (const { sign, raw } of rowsOf(change)) {
    if (sign !== " ") {
      if (!editing) {
        const untold = outline.slice(outline.findLastIndex((line) => line.told) + 1);
        parts.push(`@${outline.length}`);
        for (const line of untold) {
          parts.push(`^${line.raw}`);
          line.told = true;
        }
      }
      parts.push(`${blanks}${sign}${raw}`);
      editing = true;
      continue;
    }
    const indent = raw.search(/\S/);
    blanks = indent < 0 ? blanks + 1 : 0;
    if (indent < 0) continue;
    if (editing) parts.push(`$${raw}`);
    editing = false;
    while ((outline.at(-1)?.indent ?? -1) >= indent) outline.pop();
    outline.push({ indent, raw, told: false });
  }
  return parts;
}
