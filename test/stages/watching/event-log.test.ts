import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readEvents, readLines } from "../../../src/stages/watching/event-log.ts";
import { eventsFile, logEvent } from "../../../src/state/logs.ts";
import { openState } from "../../../src/state/state.ts";
import { scratchDir } from "../../support/scratch.ts";

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

test("passes over a torn line, and keeps the event that the next run wrote onto it", async () => {
  const state = openState(scratchDir());
  const cursor = { offset: 0 };
  expect(await all(readEvents(state, cursor))).toEqual([]);
  const text = '{"at":"2000-01-01T00:00:00Z","type":"forged"}';
  logEvent(state, { type: "notice", text });
  appendFileSync(eventsFile(state), '{"at":"2000-01-01T00:00:00Z","type":"no');
  expect(await all(readEvents(state, cursor))).toMatchObject([{ type: "notice", text }]);

  logEvent(state, { type: "call", call: { at: "2000-01-01T00:00:00Z", role: "build" } });
  expect(await all(readEvents(state, cursor))).toMatchObject([{ type: "call" }]);
});

test("gives an endless line in pieces, and loses nothing", async () => {
  const dir = scratchDir({ log: `${"x".repeat(1_000_000)}\nlast\nunfinished` });
  const lines = await all(readLines(join(dir, "log"), { offset: 0 }));
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(300_000);
  expect(lines.pop()).toBe("last");
  expect(lines.join("")).toHaveLength(1_000_000);
});
