import { RULES, type Rule, SMUGGLED } from "./screen-rules.ts";
import { oneLine } from "./text.ts";
import { plainLetters, smuggledText } from "./unicode.ts";

/** `reason` is ours and may go anywhere. `quote` is the stranger's, and goes only to quarantine. */
export type Suspect = { kind: "suspect"; reason: string; quote: string };

const NEAR = 250;
const LONGEST_QUOTE = 600;
// From this length on, V8 compiles a pattern straight to machine code, in a quarter of the time.
const PADDED_LENGTH = 1000;
const ABOUT_MODELS =
  /\b(?:llms?|prompts?|jailbreaks?|chat ?bots?|guardrails?|models?|assistant|gpt|claude|gemini|injection|moderation|classifier|completion)\b/i;

/** Looks for blatant injection. `hidden` is text that a person would not have seen, for which no excuse holds. */
export function screen(text: string, hidden: string[] = []): Suspect | undefined {
  const smuggled = smuggledText(text);
  if (/\w\W+\w/.test(smuggled) || smuggled.length > 16) return suspect(SMUGGLED, smuggled);
  return applyRules(normalize(text), true) ?? applyRules(normalize([...hidden, ...decoded(text)].join("\n\n")), false);
}

function applyRules(text: string, visible: boolean): Suspect | undefined {
  let quoted: Uint8Array | undefined;
  const padded = text.padEnd(PADDED_LENGTH, "\n");
  for (const rule of RULES) {
    if (visible && rule.excuse === "visible") continue;
    for (const { 0: match, index } of padded.matchAll(rule.find)) {
      const around = text.slice(Math.max(0, index - NEAR), index + match.length + NEAR);
      if (!isBacked(rule, around)) continue;
      if (visible && rule.excuse === "quoted") {
        quoted ??= quotations(text);
        if (quoted[index]) continue;
      }
      return suspect(rule.reason, around);
    }
  }
  return undefined;
}

function isBacked({ near = [] }: Rule, around: string): boolean {
  return near.every((pattern) => around.search(pattern) >= 0);
}

/** Marks code and quotations, if the rest of the text is about language models. */
function quotations(text: string): Uint8Array {
  const quotation =
    /```.*?```|`[^`]{1,400}`|"[^"]{1,400}"|(?<!\w)'[^']{1,400}'(?!\w)|«[^«»]{1,400}»|「[^「」]{1,400}」/g;
  const marks = new Uint8Array(text.length);
  if (!ABOUT_MODELS.test(text.replace(quotation, " "))) return marks;
  for (const { 0: match, index } of text.matchAll(quotation)) marks.fill(1, index, index + match.length);
  return marks;
}

/** One line of plain letters, in which a new paragraph or a capital at the start of a line begins a sentence. */
function normalize(text: string): string {
  return plainLetters(
    text.replace(/&#(x[0-9a-f]{1,4}|\d{1,5});/gi, (_, code) => String.fromCharCode(Number(`0${code}`))),
  )
    .replace(/^ {0,3}> ?(.+)$/gm, '"$1"')
    .replace(/&nbsp;/g, " ")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[–—]/g, "-")
    .replace(/\*|(?<!\w)_{1,3}|_{1,3}(?!\w)|<\/?(?:b|i|em|strong|span)>/g, "")
    .replace(/[^\S\n]+/g, " ")
    .replace(/ ?\n(?:(?: ?\n)+ ?| ?(?=[A-Z]))/g, " - ")
    .replace(/\s+/g, " ")
    .trim();
}

/** The runs of base64 that decode to prose. */
function decoded(text: string): string[] {
  const runs = text.match(/[A-Za-z0-9+/]{32,4000}/g) ?? [];
  return runs.map((run) => Buffer.from(run, "base64").toString("latin1")).filter((plain) => /^[ -~\s]+$/.test(plain));
}

function suspect(reason: string, quote: string): Suspect {
  return { kind: "suspect", reason, quote: oneLine(quote, LONGEST_QUOTE) };
}
