import { join } from "node:path";
import { readText, writeText } from "../config/text-file.ts";
import { withLock } from "./lock.ts";
import type { State } from "./state.ts";

/** What is left of a builder's first prompt beside its instructions, the repository's conventions and a spec. */
export const MAX_RULE_BYTES = 1000;

const INTRO = `# House rules

<!-- Every builder and reviewer is given this list. Edit it freely. When it is full, the oldest rules with a "from"
note move under "Not in use". Take that note off a rule to keep it here. -->
`;
const UNUSED = /^#+ Not in use[ \t]*$/im;
const FROM_FEEDBACK = /^\s*[-*+] .*<!-- from T\d+ -->\s*$/;

export type Added = { kind: "known" } | { kind: "no-room" } | { kind: "added"; retired: number };

/** What the maintainer has asked of every change: the rules in use, without headings and comments. */
export function readHouseRules(state: State): string {
  return plain(readRules(state).used.join("\n"));
}

/** Makes feedback a rule. Nothing is ever deleted, and what a person wrote into the file is never moved. */
export function addHouseRule(state: State, feedback: string, task: string): Added {
  return withLock(join(state.dir, "state.lock"), () => {
    const { used, unused } = readRules(state);
    const rule = `- ${feedback.replaceAll("<!--", "<! --")} <!-- from ${task} -->`;
    const isSame = (line: string): boolean => wordsOf(line) === wordsOf(rule);
    if (used.some(isSame)) return { kind: "known" };

    const isTooLong = (lines: string[]): boolean => Buffer.byteLength(plain(lines.join("\n"))) > MAX_RULE_BYTES;
    const hasRoom = !isTooLong([...used.filter((line) => !FROM_FEEDBACK.test(line)), rule]);
    const kept = hasRoom ? [...used, ...(/^\s*[-*+] /.test(used.at(-1) ?? "") ? [] : [""]), rule] : used;
    const retired = hasRoom ? [] : [rule];
    while (hasRoom && isTooLong(kept)) {
      const oldest = kept.findIndex((line) => FROM_FEEDBACK.test(line));
      retired.push(...kept.splice(oldest, 1));
    }
    const shelf = [...unused.filter((line) => !isSame(line)), ...retired].join("\n");
    writeText(houseRulesFile(state), `${kept.join("\n")}\n${shelf && `\n## Not in use\n\n${shelf}\n`}`);
    return hasRoom ? { kind: "added", retired: retired.length } : { kind: "no-room" };
  });
}

function houseRulesFile({ dir }: State): string {
  return join(dir, "RULES.md");
}

function readRules(state: State): { used: string[]; unused: string[] } {
  const [used = "", ...unused] = (readText(houseRulesFile(state), 1_000_000) || INTRO).split(UNUSED);
  const linesOf = (text: string): string[] => (text.trim() ? text.trim().split("\n") : []);
  return { used: linesOf(used), unused: linesOf(unused.join("")) };
}

function plain(text: string): string {
  return text.replace(/ ?<!--(?:(?!<!--).)*?-->|^#+ [^\n]*/gms, "").trim();
}

/** Letter case, spacing, the bullet and a full stop make no new rule. */
function wordsOf(line: string): string {
  return plain(line)
    .replace(/^[-*+] |[.!]$/g, "")
    .replace(/\s+/g, " ")
    .toLowerCase();
}
