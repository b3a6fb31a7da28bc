import { createCredentialSearch } from "../../firewall/credentials.ts";
import { matchSecrets } from "../../firewall/secret-patterns.ts";
import { findSecrets } from "../../firewall/secrets.ts";
import { printable } from "../../firewall/text.ts";

export const MASK = "[redacted]";
/** Printable text has no zero byte. */
const BETWEEN = "\n\0\n";

/**
 * A copy of plain data in which every string is printable and free of secrets. Unlike the redactor it leaves paths and
 * line breaks as they are, because a diff must stay true.
 */
export async function maskAll<Data>(data: Data, held: string[]): Promise<Data> {
  const texts: string[] = [];
  const skeleton = JSON.stringify(data, (_, value) =>
    typeof value === "string" ? String(texts.push(printable(value)) - 1) : value,
  );
  // One scan of everything is many times quicker than one for each string.
  const masked = maskSpans(texts.join(BETWEEN), held);
  const lines = masked.split("\n");
  for (const { line } of await findSecrets(masked)) if (lines[line - 1] !== "\0") lines[line - 1] = MASK;
  const strings = lines.join("\n").split(BETWEEN);
  return JSON.parse(skeleton, (_, value) => (typeof value === "string" ? strings[Number(value)] : value));
}

function maskSpans(text: string, held: string[]): string {
  const spans = [...matchSecrets(text), ...createCredentialSearch(held)(text)].sort((a, b) => a.start - b.start);
  let [result, done] = ["", 0];
  for (const { start, end } of spans) {
    if (end <= done) continue;
    result += text.slice(done, start) + text.slice(Math.max(done, start), end).replace(/[^\n\0]+/g, MASK);
    done = end;
  }
  return result + text.slice(done);
}
