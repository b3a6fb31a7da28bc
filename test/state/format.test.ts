import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planShape } from "../../src/state/plan.ts";
import { progressShape } from "../../src/state/progress.ts";
import { stateIn } from "../../src/state/state.ts";
import { triageShape } from "../../src/state/triage.ts";
import { scratchDir } from "../support/scratch.ts";

// What release 0.1.0 wrote, and what it meant. Never edit these files: a new format gets a folder of its own.
const FROZEN = join(import.meta.dirname, "../fixtures/state-format-1");
const read = (...path) => readFileSync(join(...path), "utf8");
const expected = JSON.parse(read(FROZEN, "expected.json"));

test.each(["plan", "triage", "progress"])("a %s file of format 1 opens whole, and survives a rewrite", (name) => {
  const dir = scratchDir();
  cpSync(FROZEN, dir, { recursive: true });
  const ledger = stateIn(dir)[name];
  expect({ head: ledger.head(), entries: ledger.all() }).toMatchObject(expected[name]);

  ledger.change(() => {
    for (const entry of ledger.all()) ledger.put(entry.id, entry);
  });
  expect(read(ledger.path).split("\n")).toEqual(
    expect.arrayContaining(read(FROZEN, `${name.toUpperCase()}.md`).split("\n")),
  );
  expect(stateIn(dir)[name].all()).toMatchObject(expected[name].entries);
});

test("the manual names every field", () => {
  const manual = read(import.meta.dirname, "../../docs/state.md");
  const fields = [planShape, triageShape, progressShape].flatMap(({ head, body }) =>
    [head, body].flatMap(Object.values),
  );
  expect(fields.map(({ label }) => label).filter((label) => !manual.includes(`\`${label}\``))).toEqual([]);
});
