import type { Span } from "./secret-patterns.ts";
import { plainLetters } from "./unicode.ts";

export type Passage = Span & { letters: string };

/** Shorter runs are shared by chance. */
const SHINGLE = 32;

/** For each text, the stretches that it shares with `source`, whatever their case, spacing and punctuation. */
export function sharedPassages(texts: string[], source: string): Passage[][] {
  const spelled = texts.map(spell);
  const wanted = new Set(spelled.flatMap(({ letters }) => shingles(letters)));
  const sourceLetters = lettersOf(source);
  const shared = new Set<string>();
  for (let at = 0; at + SHINGLE <= sourceLetters.length; at++) {
    const shingle = sourceLetters.slice(at, at + SHINGLE);
    if (wanted.has(shingle)) shared.add(shingle);
  }
  return spelled.map(({ letters, words }) => {
    const runs: Span[] = [];
    for (const [at, shingle] of shingles(letters).entries()) {
      if (!shared.has(shingle)) continue;
      const last = runs.at(-1);
      if (last && at <= last.end) last.end = at + SHINGLE;
      else runs.push({ start: at, end: at + SHINGLE });
    }
    return runs.map(({ start, end }) => ({
      start: words[start]?.start ?? 0,
      end: words[end - 1]?.end ?? 0,
      letters: letters.slice(start, end),
    }));
  });
}

/** A text's letters and digits, and for each of them the word that it came from. */
function spell(text: string): { letters: string; words: Span[] } {
  let letters = "";
  const words: Span[] = [];
  for (const { 0: word, index } of text.matchAll(/[\p{L}\p{N}\p{M}]{1,40}/gu)) {
    letters += lettersOf(word);
    const span = { start: index, end: index + word.length };
    while (words.length < letters.length) words.push(span);
  }
  return { letters, words };
}

function lettersOf(text: string): string {
  return plainLetters(text)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

function shingles(letters: string): string[] {
  return Array.from({ length: Math.max(0, letters.length - SHINGLE + 1) }, (_, at) => letters.slice(at, at + SHINGLE));
}
