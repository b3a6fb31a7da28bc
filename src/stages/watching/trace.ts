import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { AGENT_ROLES } from "../../config/authority.ts";
import { logFolder } from "../../state/logs.ts";
import type { State } from "../../state/state.ts";
import { excerpt } from "../../verify/output.ts";
import { type Cursor, type LoggedEvent, readEvents, readLines } from "./event-log.ts";

export type TraceEntry =
  | LoggedEvent
  /** A line from the log of one call or one script. `file` is relative to the repository. */
  | { type: "log"; id: string; file: string; kind: "start" | "action" | "output"; text: string };

interface LogFile {
  id: string;
  path: string;
  changedAt: number;
}

const PURPOSES: Record<string, string> = {
  red: "tests without the fix",
  green: "tests with the fix",
  "old-tests": "tests in their old form",
};
const MAX_SCRIPT_CHARACTERS = 600_000;

/**
 * Makes a function that gives what has happened since it was last called: every event, or the events and the logs of
 * some ids. It never opens the quarantine.
 */
export function createTrace(state: State): (ids: string[] | undefined) => AsyncGenerator<TraceEntry> {
  const events: Cursor = { offset: 0 };
  const cursors = new Map<string, Cursor>();
  const read = (file: LogFile): AsyncGenerator<TraceEntry> => {
    const cursor = cursors.get(file.path) ?? { offset: 0 };
    cursors.set(file.path, cursor);
    return readLog(state, file, cursor);
  };
  return async function* (ids) {
    const files = (ids ?? []).flatMap((id) => listLogs(state, id)).sort((a, b) => a.changedAt - b.changedAt);
    for await (const event of readEvents(state, events)) {
      if (ids && !("id" in event && ids.includes(event.id))) continue;
      // A log has no times of its own, so it goes where its last write falls among the events.
      for (let file = files[0]; file && file.changedAt <= Date.parse(event.at) + 1; file = files[0]) {
        files.shift();
        yield* read(file);
      }
      yield event;
    }
    for (const file of files) yield* read(file);
  };
}

function listLogs(state: State, id: string): LogFile[] {
  const folder = logFolder(state, id);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    return name.endsWith(".log") && stats?.isFile() ? [{ id, path, changedAt: stats.mtimeMs }] : [];
  });
}

/** Of an agent's log, its actions; of a script's, the verdict and the telling part of a failure. */
async function* readLog(state: State, { id, path }: LogFile, cursor: Cursor): AsyncGenerator<TraceEntry> {
  const file = relative(join(state.dir, ".."), path);
  const entry = (kind: "start" | "action" | "output", text: string): TraceEntry => ({
    type: "log",
    id,
    file,
    kind,
    text,
  });
  const isAgent = AGENT_ROLES.some((role) => path.endsWith(`-${role}.log`));
  let isFirst = cursor.offset === 0;
  let isQuiet = true;
  let output = "";
  for await (const line of readLines(path, cursor)) {
    if (isFirst)
      yield entry(
        "start",
        isAgent ? "" : line.replace(/^(\S+) on tree \w+/, (_, purpose) => PURPOSES[purpose] ?? purpose),
      );
    if (isFirst && !isAgent) isQuiet = line.endsWith(": passed");
    else if (!isAgent && !isQuiet && output.length < MAX_SCRIPT_CHARACTERS) output += `${line}\n`;
    else if (isAgent && line.startsWith("» ")) yield entry("action", line.slice(2));
    isFirst = false;
  }
  if (output.trim()) for (const line of excerpt(output, 800).split("\n")) yield entry("output", line);
}
