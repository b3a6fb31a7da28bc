import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { createBoard, updateBoard } from "../../../src/cli/live/board.ts";
import { drawFrame } from "../../../src/cli/live/frame.ts";

function frame(events, screen = {}) {
  const board = createBoard(0);
  for (const event of events) updateBoard(board, event, 0);
  return drawFrame(board, { columns: 100, rows: 24, now: 65_000, ...screen }).map((line) =>
    stripVTControlCharacters(line),
  );
}

const spend = { calls: 2, unpriced: 0, costUsd: 1.5 };
const started = { type: "started", spend, capUsd: 50 };
const working = (count) =>
  Array.from({ length: count }, (_, at) => ({ type: "step", id: `T${at + 1}`, step: "build" }));

test("counts the whole milestone, with what earlier runs landed", () => {
  const lines = frame([
    started,
    { type: "stage", stage: "build", total: 3, landed: 1 },
    { type: "planned", id: "T2", title: "Pad the cents" },
    ...working(3),
    { type: "action", id: "T2", action: "Edit a.js" },
    { type: "step", id: "T2", step: "gate" },
    { type: "settled", id: "T1", state: "held" },
    { type: "step", id: "T3", step: "build", attempt: 2 },
    { type: "action", id: "T3", action: "Read b.js" },
  ]);
  expect(lines[1].slice(2)).toBe("Build ━━━━━━━━━━────────── 2/4 · 1 held · 1:05 · $1.50 of $50");
  expect(lines.slice(2)).toEqual(["  T2    gate     1:05  Pad the cents", "  T3    build 2  1:05  Read b.js"]);
});

test("does not show an unknown price as free", () => {
  expect(frame([{ ...started, spend: { calls: 2, unpriced: 2, costUsd: 0 } }])[1]).toMatch(/2 calls, no price$/);
});

test("keeps the countdown in a short window, and drops it when it is over", () => {
  const events = [started, ...working(9), { type: "wait", reason: "Limit", until: new Date(3_725_000).toISOString() }];
  expect(frame(events, { rows: 5 }).slice(1)).toEqual([
    expect.stringContaining("Waiting 1:01:00 · Limit"),
    expect.stringContaining("T1"),
    "  and 8 more",
  ]);
  expect(frame(events, { now: 3_725_000 }).join()).not.toContain("Waiting");
});

test("never wraps or fills the window, whatever an agent says", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary", maxLength: 80 }),
    fc.string({ unit: fc.constantFrom("漢", "👩‍👩‍👧", "❤️", "\n", "\x1b[1A", "e\u0301"), maxLength: 80 }),
  );
  const property = fc.property(
    text,
    fc.integer({ min: 2, max: 90 }),
    fc.integer({ min: 2, max: 8 }),
    (action, columns, rows) => {
      const lines = frame([started, ...working(4), { type: "action", id: "T1", action }], { columns, rows });
      expect(lines.length).toBeLessThan(rows);
      for (const line of lines) expect(stringWidth(line)).toBeLessThan(columns);
      expect(lines.join("")).not.toMatch(/\p{Cc}/u);
    },
  );
  fc.assert(property, { seed: 6, numRuns: 60 });
});
