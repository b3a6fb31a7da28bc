import { parseJson } from "../config/json.ts";

/** Text that only looks like JSON may be scanned this many times over, so hostile output costs linear time. */
const PASSES = 16;
const OUTSIDE_STRINGS = /[\s\d[\]:,.+\-Eaeflnrstu]/;

/** The last JSON object in a text, wherever it stands: on one line or many, fenced, or among other output. */
export function lastObject(text: string): Record<string, unknown> | undefined {
  let allowance = PASSES * text.length + 100_000;
  for (let end = text.lastIndexOf("}"); end > 0 && allowance > 0; end = text.lastIndexOf("}", end - 1)) {
    const start = scanBack(text, end);
    const value = text[start] === "{" ? parseJson(text.slice(start, end + 1)) : undefined;
    if (value) return value as Record<string, unknown>;
    allowance -= end - start;
  }
  return undefined;
}

/** The place of the brace that matches the one at `end`, or of the first character that rules JSON out. */
function scanBack(text: string, end: number): number {
  let depth = 0;
  let inString = false;
  for (let at = end; at >= 0; at--) {
    const char = text.charAt(at);
    if (char === '"' && !isEscaped(text, at)) inString = !inString;
    else if (inString) {
      if (char === "\n") return at;
    } else if (char === "}") depth++;
    else if (char === "{") {
      if (--depth === 0) return at;
    } else if (!OUTSIDE_STRINGS.test(char)) return at;
  }
  return -1;
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === "\\") start--;
  return (at - start) % 2 === 1;
}
