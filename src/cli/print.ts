import { Chalk, type ChalkInstance } from "chalk";
// The exact `string-width` takes as long to load as node takes to start. Only the live view needs it.
import stringWidth from "fast-string-width";

/** Pass outside text through `printable` or `oneLine` before it gets here. */
export const paint: ChalkInstance = new Chalk(process.env.NO_COLOR ? { level: 0 } : {});

let footer: { erase(): void; draw(): void } | undefined;
let namedCommand = false;

export function print(...lines: string[]): void {
  write(process.stdout, lines);
}

export function printError(...lines: string[]): void {
  write(process.stderr, lines);
}

/** Whether anything that was printed suggests a command of ours. */
export function hasNamedCommand(): boolean {
  return namedCommand;
}

/** Makes whatever is printed appear above the live view. */
export function keepBelow(view: typeof footer): void {
  footer = view;
}

function write(stream: NodeJS.WriteStream, lines: string[]): void {
  if (lines.length === 0) return;
  footer?.erase();
  const text = lines.join("\n");
  namedCommand ||= !text.startsWith("{") && /maintainer-loop [a-z]/.test(text);
  stream.write(`${process.env.GITHUB_ACTIONS ? withoutWorkflowCommands(text) : text}\n`);
  footer?.draw();
}

/** A GitHub runner obeys a line that starts with `::` or holds `##[`. The escape keeps a line of JSON as it was. */
function withoutWorkflowCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, "$1: :").replaceAll("##[", "#\\u0023[");
}

/** JSON leaves some characters that steer terminals as they are, so they are escaped here. */
export function printJson(value: unknown, indent = 2): void {
  const json = JSON.stringify(value, null, indent);
  print(
    json.replace(
      /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    ),
  );
}

/** Rows with their columns lined up. The last column may be of any length. */
export function table(rows: string[][], indent = ""): string[] {
  const cells = rows.map((row) =>
    row.map((text, at) => ({ text, width: at < row.length - 1 ? stringWidth(text) : 0 })),
  );
  const widths: number[] = [];
  for (const row of cells) for (const [at, { width }] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, width);
  return cells.map((row) =>
    (indent + row.map(({ text, width }, at) => text + " ".repeat((widths[at] ?? 0) - width)).join("  ")).trimEnd(),
  );
}

const GOOD = ["landed", "queued", "passed", "ok", "red-green", "pin", "clean"];
const WAITING = [
  "held",
  "needs-info",
  "moderator",
  "warning",
  "unproven",
  "rewritten",
  "flaky",
  "answered",
  "draft",
  "guard",
  "plan",
  "approved",
];
const BAD = ["blocked", "failed", "refused"];

export function toneOf(word: string): "good" | "waiting" | "bad" | "plain" {
  if (GOOD.includes(word)) return "good";
  if (WAITING.includes(word)) return "waiting";
  return BAD.includes(word) ? "bad" : "plain";
}

/** A state, route or result in its colour. */
export function tint(word: string): string {
  return { good: paint.green, waiting: paint.yellow, bad: paint.red, plain: paint.dim }[toneOf(word)](word);
}
