import { join } from "node:path";
import * as z from "zod";
import { LoopError } from "../config/errors.ts";
import { readText, writeText } from "../config/text-file.ts";
import { withLock } from "./lock.ts";
import { findMilestone, type State } from "./state.ts";

const stamps = z.record(z.string(), z.string());
const schema = z.object({ version: z.literal(1), milestone: z.string(), shown: stamps, deferred: stamps });

/** By id, the stamp that an item had when `inbox` last showed it, and when it was deferred. */
export type Marks = z.output<typeof schema>;

/** Marks last for one milestone, since the next uses the same ids for other things. */
export function readMarks(state: State): Marks {
  const blank: Marks = { version: 1, milestone: findMilestone(state)?.name ?? "", shown: {}, deferred: {} };
  const text = readText(marksFile(state));
  if (text === undefined) return blank;
  try {
    const marks = schema.parse(JSON.parse(text));
    return marks.milestone === blank.milestone ? marks : blank;
  } catch {
    throw new LoopError(
      `${marksFile(state)} is damaged, or from a newer version. Delete it: it holds only what inbox showed and what you deferred.`,
    );
  }
}

export function mark(state: State, as: "shown" | "deferred", items: { id: string; stamp: string }[]): void {
  if (items.length === 0) return;
  withLock(join(state.dir, "state.lock"), () => {
    const marks = readMarks(state);
    for (const { id, stamp } of items) marks[as][id] = stamp;
    writeText(marksFile(state), `${JSON.stringify(marks, undefined, 1)}\n`);
  });
}

function marksFile({ dir }: State): string {
  return join(dir, "inbox.json");
}
