import { join } from "node:path";
import * as z from "zod";
import { readText, writeText } from "../../config/text-file.ts";
import type { State } from "../../state/state.ts";

const memory = z.object({
  version: z.literal(1).default(1),
  /** What a person has been told of, among the things that still wait. */
  told: z.array(z.string()).default([]),
  /** Comments that would approve a held change, but for their author. */
  refused: z.array(z.string()).default([]),
  /** The last comparison of the branch with the default branch. */
  merge: z.object({ of: z.string(), unmerged: z.array(z.string()) }).optional(),
  redBase: z.object({ of: z.string(), at: z.number(), text: z.string() }).optional(),
});

/** What spares the next cycle some work, also when cron starts it. It describes only the present, so it does not grow. */
export type Memory = z.output<typeof memory>;

/** All of it can be worked out again, so a file that is missing or damaged is an empty one. */
export function readMemory({ dir }: State): Memory {
  try {
    return memory.parse(JSON.parse(readText(join(dir, "patrol.json")) ?? "{}"));
  } catch {
    return memory.parse({});
  }
}

export function writeMemory(state: State, values: Memory): void {
  const text = JSON.stringify(memory.parse(values));
  if (text !== JSON.stringify(readMemory(state))) writeText(join(state.dir, "patrol.json"), `${text}\n`);
}
