import { codePointOf, FLAG } from "../../firewall/unicode.ts";
import type { FileChange } from "../../git/change.ts";
import type { PathRules } from "../paths.ts";
import { hold, type Objection } from "./objection.ts";
import { isCode } from "./roles.ts";

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]|(?![\t\f])\p{Cc}/gu;
/** Where writing needs them: emoji, the flags of England, Scotland and Wales, and scripts that join or run leftward. */
const NEEDED = [
  new RegExp(FLAG, "gu"),
  /(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier})(?:[\ufe0e\ufe0f]\u200d?|\u200d)|\ufe0f(?=\u20e3)/gu,
  /(?<=(?![\p{sc=Latin}\p{Default_Ignorable_Code_Point}])[\p{L}\p{M}])(?:[\u200b-\u200f]|\p{Variation_Selector})/gu,
];
const OFF_SCREEN = /(?:^|\S)\s{200,}\S/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: recorded terminal output holds colour codes.
const COLOUR = /\x1b\[[\d;]{0,20}m/g;

/** Characters that make a reviewer see something other than what a compiler or an agent reads. */
export function checkHiddenText(change: FileChange, rules: PathRules): Objection[] {
  const { path, status } = change;
  if ((status === "added" || status === "renamed") && (hiddenIn(path).length > 0 || /[\t\p{Cs}]/u.test(path)))
    return [hold("hidden-text", path, "has invisible characters or stray bytes in its name.", "Give it a plain name.")];

  const isFixture = rules.roleOf(path) === "fixture";
  // An edit to a line that already had such a character may keep it.
  const carried = new Map<string, number>();
  for (const character of change.removed.flatMap(({ text }) => hiddenIn(text)))
    carried.set(character, (carried.get(character) ?? 0) + 1);
  for (const { number, text } of change.added) {
    const line = number === 1 ? text.replace(/^\ufeff/, "") : text;
    if (isCode(path) && !isFixture && OFF_SCREEN.test(line))
      return [hold("hidden-text", path, `pushes code off the screen with spaces, at line ${number}.`, "Remove them.")];
    for (const character of hiddenIn(isFixture ? line.replace(COLOUR, "") : line)) {
      const left = carried.get(character) ?? 0;
      carried.set(character, left - 1);
      if (left > 0 && !/\p{Bidi_Control}/u.test(character)) continue;
      const rest = `gains the invisible character ${codePointOf(character)} at line ${number}, which can hide code.`;
      return [hold("hidden-text", path, rest, "Write it as an escape.")];
    }
  }
  return [];
}

function hiddenIn(text: string): string[] {
  if (/^[\t -~]*$/.test(text)) return [];
  return NEEDED.reduce((rest, pattern) => rest.replace(pattern, " "), text).match(INVISIBLE) ?? [];
}
