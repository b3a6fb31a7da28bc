import { removeTree } from "../config/remove-tree.ts";

const SWEEP_AFTER_MS = 1000;

/** Deletes folders in batches, off the path of the next job. */
export function sweeper(): { add(dir: string): void; empty(): Promise<void> } {
  const waiting: string[] = [];
  let sweeping = Promise.resolve();
  const empty = (): Promise<void> => {
    const dirs = waiting.splice(0);
    // What cannot be deleted now goes with the scratch folder.
    if (dirs.length > 0) sweeping = sweeping.then(() => removeTree(...dirs)).catch(() => {});
    return sweeping;
  };
  return {
    empty,
    add: (dir) => {
      if (waiting.push(dir) === 1) setTimeout(empty, SWEEP_AFTER_MS).unref();
    },
  };
}
