import { depthChange } from "./blocks.ts";

type Term = string | { bracket: string; items: Term[][] };

const MAX_DEPTH = 60;

/** Whether `newer` is `older` with nothing but more items in its lists: rows in a table, names in an import. */
export function onlyGainsItems(older: string[], newer: string[]): boolean {
  return older.length <= newer.length && older[0] === newer[0] && covers(nest(older), nest(newer));
}

function nest(words: string[]): Term[] {
  const root: Term[][] = [[]];
  const open = [root];
  for (const word of words) {
    const items = open.at(-1) ?? root;
    if (depthChange(word) > 0 && open.length < MAX_DEPTH) {
      const list = { bracket: word, items: [[]] };
      items.at(-1)?.push(list);
      open.push(list.items);
    } else if (depthChange(word) < 0 && open.length > 1) open.pop();
    else if (word === "," && open.length > 1) items.push([]);
    else items.at(-1)?.push(word);
  }
  return root[0] ?? [];
}

function covers(older: Term[], newer: Term[]): boolean {
  if (older.length !== newer.length) return false;
  return older.every((term, at) => {
    const other = newer[at];
    if (typeof term === "string" || typeof other !== "object") return term === other;
    const wanted = term.items.filter((item) => item.length > 0);
    let found = 0;
    for (const item of other.items) if (found < wanted.length && covers(wanted[found] ?? [], item)) found++;
    return term.bracket === other.bracket && found === wanted.length;
  });
}
