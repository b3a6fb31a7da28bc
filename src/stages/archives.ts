import { existsSync, readdirSync } from "node:fs";
import { archiveDir } from "../state/archive.ts";
import { findMilestone, type State, stateIn } from "../state/state.ts";

/** The state of every earlier milestone. A kill can leave a copy of the open one there, which is left out. */
export function archivedStates(state: State): State[] {
  const entries = existsSync(archiveDir(state)) ? readdirSync(archiveDir(state), { withFileTypes: true }) : [];
  const open = findMilestone(state)?.name;
  return entries.flatMap((entry) =>
    entry.isDirectory() && entry.name !== open ? [stateIn(archiveDir(state, entry.name))] : [],
  );
}
