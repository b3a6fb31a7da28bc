import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LoopError } from "../config/errors.ts";
import type { State } from "./state.ts";

export function archiveDir({ dir }: State, name = ""): string {
  return join(dir, "archive", name);
}

/** The first half of archiving. It takes nothing away, because a kill may leave the milestone open. */
export function beginArchive(state: State, name: string): void {
  mkdirSync(archiveDir(state, name), { recursive: true });
  copy(state, name, ["TRIAGE.md", "PLAN.md"]);
}

/** The second half, once PLAN.md names the milestone `open`. Until it is done, PROGRESS.md names the last one. */
export function finishArchive(state: State, open: string): void {
  const { progress } = state;
  progress.change(() => {
    const last = halfArchived(state, open);
    if (last) {
      moveRecords(state, last);
      // Its spend must not count against the new milestone.
      for (const { id } of progress.all()) progress.remove(id);
    }
    progress.setHead({ milestone: open });
  });
}

/** The milestone whose archive is still to be finished, if any. Refuses a name that a person has changed in one file. */
export function halfArchived(state: State, open: string): string | undefined {
  const last = state.progress.head()?.milestone;
  if (!last || last === open) return undefined;
  if (existsSync(archiveDir(state, last))) return last;
  throw new LoopError(
    `${state.plan.path} names the milestone "${open}", and PROGRESS.md names "${last}". Make them agree. ` +
      "To open another: maintainer-loop milestone <name>",
  );
}

/** Both halves at once, for a milestone that is about to be replaced whole. */
export function archive(state: State, name: string): void {
  beginArchive(state, name);
  moveRecords(state, name);
}

function moveRecords(state: State, name: string): void {
  copy(state, name, ["PROGRESS.md", "REPORT.md", "logs"]);
  for (const entry of ["REPORT.md", "logs"]) rmSync(join(state.dir, entry), { recursive: true, force: true });
}

function copy(state: State, name: string, entries: string[]): void {
  for (const entry of entries) {
    const path = join(state.dir, entry);
    if (existsSync(path)) cpSync(path, join(archiveDir(state, name), entry), { recursive: true });
  }
}
