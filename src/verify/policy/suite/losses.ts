import { createHash } from "node:crypto";
import { onlyGainsItems } from "../syntax/lists.ts";
import { type Condition, isTable, SKIP_WORD } from "./conditions.ts";
import type { Speller } from "./renames.ts";
import type { Step } from "./steps.ts";
import type { TestFile } from "./test-file.ts";

/** A step of the old tests that the new ones no longer take, or not as surely. */
export type Loss = { file: TestFile; step: Step } & (
  | { kind: "gone" | "changed" | "out-of-reach" }
  | { kind: "conditional"; condition: Condition }
);

interface Placed {
  file: TestFile;
  step: Step;
  /** Its test's title if both sides have that test. Steps under any other title may have been renamed into each other. */
  home: string;
}

const PLAN = /^\w+ \. (?:plan|assertions) \( (\d+) \)$/;
// Steps without an exact twin are compared in pairs. When this many words have been read, the rest count as lost.
const BUDGET = 20_000_000;

/** Pairs every old step with a new one, in whichever changed file it now stands, and returns those left over. Both lists are in one order. */
export function findLosses(before: TestFile[], after: TestFile[], spell: Speller): Loss[] {
  const titlesOf = (files: TestFile[]): Set<string | undefined> =>
    new Set(files.flatMap(({ steps }) => steps.map(({ test }) => test)));
  const [oldTitles, newTitles] = [titlesOf(before), titlesOf(after)];
  const place = (file: TestFile): Placed[] =>
    file.steps.map((step) => ({
      file,
      step: {
        ...step,
        words: spell(step.words),
        conditions: step.conditions.map((one) => ({ ...one, words: spell(one.words) })),
      },
      home: (oldTitles.has(step.test) && newTitles.has(step.test) && step.test) || "",
    }));

  const twins = new Map<string, Placed[]>();
  for (const placed of after.flatMap(place)) {
    const key = keyOf(placed);
    if (!twins.get(key)?.push(placed)) twins.set(key, [placed]);
  }
  const unpaired = before.flatMap(place).filter((placed) => {
    const found = twins.get(keyOf(placed));
    // When two files become one, one copy of their shared set-up is enough.
    return !(found?.pop() || (found && placed.step.test === undefined && !placed.step.isAssertion));
  });

  const spare = new Set([...twins.values()].flat());
  let budget = BUDGET;
  return unpaired.flatMap((old): Loss[] => {
    const { file, step } = old;
    let loss: Loss = { file, step, kind: step.test === undefined || newTitles.has(step.test) ? "changed" : "gone" };
    for (const other of spare) {
      budget -= other.home === old.home ? sizeOf(step) + sizeOf(other.step) : 1;
      if (budget < 0) break;
      if (other.home !== old.home || !isKept(step, other.step)) continue;
      const condition = other.step.conditions.find((one) => !step.conditions.some((was) => isSame(was, one)));
      const isInReach = other.file.reach === file.reach;
      if (isInReach && !condition) {
        spare.delete(other);
        return [];
      }
      if (other.step.test !== step.test) continue;
      if (!isInReach) loss = { file, step, kind: "out-of-reach" };
      else if (condition && other.file === after[before.indexOf(file)])
        loss = { file, step, kind: "conditional", condition };
    }
    return [loss];
  });
}

function sizeOf({ words, conditions }: Step): number {
  return conditions.reduce((sum, condition) => sum + conditions.length + condition.words.length, words.length);
}

function keyOf({ file, step, home }: Placed): string {
  const conditions = step.conditions.map(({ kind, words }) => `${kind} ${digestOf(words)}`);
  return JSON.stringify([file.reach, home, step.words, conditions]);
}

const digests = new WeakMap<string[], string>();

/** A condition may be a table of any size, and it is part of the key of every step under it. */
function digestOf(words: string[]): string {
  const digest = digests.get(words) ?? createHash("sha256").update(JSON.stringify(words)).digest("base64");
  digests.set(words, digest);
  return digest;
}

function isKept(older: Step, newer: Step): boolean {
  if (older.words[0] !== newer.words[0]) return false;
  const [was, is] = [older, newer].map(({ words }) => PLAN.exec(words.slice(0, 7).join(" "))?.[1]);
  if (was && is) return Number(is) >= Number(was);
  return older.isAssertion ? digestOf(older.words) === digestOf(newer.words) : hasOnlyGrown(older.words, newer.words);
}

function isSame(older: Condition, newer: Condition): boolean {
  if (older.kind !== newer.kind) return false;
  if (digestOf(older.words) === digestOf(newer.words)) return true;
  // A longer table runs a body more often. A longer list in an `if` or a skip could do the opposite.
  return older.kind === "wrapped" && isTable(older.words) && hasOnlyGrown(older.words, newer.words);
}

function hasOnlyGrown(older: string[], newer: string[]): boolean {
  const skips = (words: string[]): number => words.filter((word) => /^\w/.test(word) && SKIP_WORD.test(word)).length;
  return onlyGainsItems(older, newer) && skips(newer) <= skips(older);
}
