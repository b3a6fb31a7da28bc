import { open } from "node:fs/promises";
import { errorCode } from "../../config/errors.ts";
import { eventsFile } from "../../state/logs.ts";
import type { State } from "../../state/state.ts";
import type { LoopEvent } from "../events.ts";

export type LoggedEvent = LoopEvent & { at: string };

/** Where a reader stands in a file. */
export interface Cursor {
  offset: number;
}

const CHUNK_BYTES = 1 << 18;

/** The milestone's events from the cursor on. A line that a kill has torn is passed over. */
export async function* readEvents(state: State, cursor: Cursor = { offset: 0 }): AsyncGenerator<LoggedEvent> {
  for await (const line of readLines(eventsFile(state), cursor)) {
    try {
      // The next run appends to a torn line. Quotes inside text are escaped, so only an event starts like this.
      const event = JSON.parse(line.slice(line.lastIndexOf('{"at":"', line.lastIndexOf('","type":"'))));
      if (typeof event.type === "string" && Date.parse(event.at)) yield event;
    } catch {}
  }
}

/** The finished lines of a file that may be growing, in bounded memory: a very long line comes in pieces. */
export async function* readLines(path: string, cursor: Cursor): AsyncGenerator<string> {
  const file = await open(path).catch((error) => {
    if (errorCode(error) !== "ENOENT") throw error;
  });
  if (!file) return;
  try {
    // A new milestone starts a new file.
    if ((await file.stat()).size < cursor.offset) cursor.offset = 0;
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, cursor.offset);
      const end = buffer.subarray(0, bytesRead).lastIndexOf("\n") + 1 || (bytesRead === CHUNK_BYTES ? bytesRead : 0);
      if (end === 0) return;
      cursor.offset += end;
      yield* buffer.toString("utf8", 0, end).replace(/\n$/, "").split("\n");
    }
  } finally {
    await file.close();
  }
}
