import { closest, distance } from "fastest-levenshtein";

/** A sentence that names the nearest valid word, or all of them when none is near. */
export function suggest(word: string, valid: readonly string[]): string {
  if (valid.length === 0) return "";
  const nearest = valid.find((name) => name.toLowerCase() === word.toLowerCase()) ?? closest(word, [...valid]);
  const isNear = distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `Use one of: ${valid.join(", ")}.`;
}
