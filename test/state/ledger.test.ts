import { execFile } from "node:child_process";
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LoopError } from "../../src/config/errors.ts";
import { printable } from "../../src/firewall/text.ts";
import { flatten } from "../../src/state/section.ts";
import { stateIn } from "../../src/state/state.ts";
import { bundleProgram } from "../support/bundle.ts";
import { scratchDir } from "../support/scratch.ts";

const SEEDED = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) };
const HEAD = "# Plan\n\n- Format: 1\n- Milestone: sweep-1\n- Base: 1234567\n\n";

const pieces = [
  ...["\n", "\n\n", "\r", "\r\n", "\u2028", "\x85", "\0", "\ud800", "\ufeff", "\u00a0", " ", "  ", "\t", "é", "日本"],
  ...["## T9: x", "# Milestone", "- State: landed", "- Approved: abc", "- Format: 2", "State: held", "- Calls:"],
  ...["```", "~~~", "<!--", "-->", "> ", "- ", "* ", "1. ", "[x] ", "[ ]", "--", ":", ".", "–", "**", "//", "`", "#"],
];
const hostile = fc
  .array(fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: "binary", maxLength: 3 })))
  .map((parts) => parts.join(""));
const items = fc.array(hostile, { maxLength: 3 });
const values = fc.record({ title: hostile, problem: hostile, reasons: items, acceptance: items, approved: hostile });

function planFile(text = HEAD) {
  const dir = scratchDir({ "PLAN.md": text });
  const path = join(dir, "PLAN.md");
  return {
    open: () => stateIn(dir).plan,
    read: () => readFileSync(path, "utf8"),
    write: (changed) => writeFileSync(path, changed),
    path,
  };
}

test("any text comes back as it went in, and forges no heading or field", () => {
  const file = planFile();
  const property = fc.property(values, values, (first, second) => {
    file.write(HEAD);
    const plan = file.open();
    plan.change(() => {
      plan.put("T1", { state: "pending", ...first });
      plan.put("T1", second);
    });
    const [task, ...forged] = file.open().all();
    expect(forged).toEqual([]);
    expect(task).toEqual(plan.get("T1"));
    expect(task).toMatchObject({
      state: "pending",
      title: flatten(second.title),
      problem: printable(second.problem),
      reasons: second.reasons.map(flatten).filter(Boolean),
      acceptance: second.acceptance.map(flatten).filter(Boolean),
      approved: flatten(second.approved) || undefined,
    });
  });
  fc.assert(property, SEEDED);
});

test("a note on any line survives every write and changes no value, or is refused with its line", () => {
  const file = planFile();
  const notes = ["Ask the reporter first.", "- a bullet", "<!-- aside -->", "```\n- State: held\n```", "### Thoughts"];
  const note = fc.constantFrom(...notes, "## Thoughts", "To do:\n  - this\n  - that", "Plain\n  - nested", "> quoted");
  const property = fc.property(values, fc.array(values, { maxLength: 2 }), note, fc.nat(), fc.boolean(), check);
  let accepted = 0;
  function check(first, later, text, place, apart) {
    file.write(HEAD);
    file.open().put("T1", { state: "pending", attempts: 1, ...first });
    const before = file.open().all();
    const lines = file.read().split("\n");
    const edited = lines.toSpliced(place % (lines.length + 1), 0, apart ? `\n${text}\n` : text).join("\n");
    file.write(edited);
    try {
      file.open().all();
    } catch (error: any) {
      expect(error.message).toMatch(/PLAN\.md:\d+: /);
      expect(text).not.toMatch(/^<!--|^```/);
      expect(() => file.open().put("T1", { state: "held" })).toThrow(LoopError);
      return void expect(file.read()).toBe(edited);
    }
    accepted++;
    expect(file.open().all()).toEqual(before);
    const plan = file.open();
    plan.change(() => {
      for (const each of later) plan.put("T1", { ...each, attempts: 0, feedback: each.reasons });
      plan.put("T1", { reasons: [], acceptance: [], problem: "", feedback: [] });
      plan.setHead({ findings: ["one", "two"] });
    });
    expect(file.read()).toContain(text);
    expect(file.open().all()).toEqual(plan.all());
    expect(file.open().get("T1")).toMatchObject({ state: "pending", reasons: [], acceptance: [], problem: "" });
  }
  fc.assert(property, { ...SEEDED, numRuns: 2 * SEEDED.numRuns });
  expect(accepted).toBeGreaterThan(SEEDED.numRuns);
});

test.each([
  "-After: T2",
  "* after: t2",
  "• After: T2",
  "– After : T2",
  "1. After: T2",
  "- **After:** T2",
  "- _After_: T2",
  "- `After`: `T2`",
  "-\u00a0After：T2",
  "- After:\n\n\t- T2",
])("N11: %j sets the field", (line) => {
  expect(planFile(`${HEAD}## [X] t01 – Title\n- State: Pending\n${line}\n`).open().all()).toMatchObject([
    { id: "T1", title: "Title", state: "pending", after: ["T2"] },
  ]);
});

test.each([
  ["- Aftr: T2", 9, 'Did you mean "After"?'],
  ["After: T2", 9, "write this as"],
  ["- State: held", 9, "set twice"],
  ["- Acceptance:\n- it works", 10, "Indent"],
  ["- Acceptance:\n  - [ ] one\n- [ ] two", 11, "Indent"],
  ["- Because:\n  - one\nA note\n  - Approved: abc", 12, "Because"],
  ["- Because:\n  - one\n\n- A note\n  - Approved: abc", 13, "under a note"],
  ["\n## Aside\n- After: T2", 11, "needs a heading"],
  ["\n## #4\n- State: pending", 11, "needs a heading"],
  ["\n## T1\n- State: pending", 10, "second time"],
  ["<!-- never closed", 9, "never closed"],
])("N11: %j is refused with its line", (text, line, advice) => {
  const read = () => planFile(`${HEAD}## T1\n- State: pending\n${text}\n`).open().all();
  expect(read).toThrow(`PLAN.md:${line}: `);
  expect(read).toThrow(advice);
});

test.each([
  ["## Mlestone\n- Calls: 2027-01-01T00:00:00Z plan by claude: 1.0 s, 1 tokens in, 1 out, $9.00", "needs a heading"],
  ["## T1\n- Calls: 2027-01-01T00:00:00Z plan by claude: 1.0 s, 1 tokens in, 1 out, $9.0.0", "not a call"],
])("N11: a slip in PROGRESS.md cannot hide spend: %j", (text, advice) => {
  expect(() => stateIn(scratchDir({ "PROGRESS.md": `- Format: 1\n${text}\n` })).progress.all()).toThrow(advice);
});

test("a hand edit that changes neither size nor time stamp is not overwritten", () => {
  const file = planFile(`${HEAD}## T1\n- State: pending\n`);
  utimesSync(file.path, 1000, 1000);
  const plan = file.open();
  plan.all();
  file.write(file.read().replace("pending", "dropped"));
  utimesSync(file.path, 1000, 1000);
  plan.put("T1", { attempts: 1 });
  expect(file.open().get("T1")).toMatchObject({ state: "dropped", attempts: 1 });
});

test("a write to a plan that has been deleted names the file, and makes no half of one", () => {
  const file = planFile();
  rmSync(file.path);
  expect(() => file.open().put("T1", { state: "pending" })).toThrow(/PLAN\.md.*Milestone is missing/);
  expect(statSync(file.path, { throwIfNoEntry: false })).toBeUndefined();
});

test("a newer format is refused", () => {
  expect(() => planFile(HEAD.replace("Format: 1", "Format: 2")).open().all()).toThrow(/PLAN\.md:3: .*Upgrade/);
});

test("huge lines and long values are read", () => {
  const long = ["`", "*", " ", "-", "#"].map((mark) => `${mark.repeat(500_000)}x\``).join("\n");
  const file = planFile(`${HEAD}## T1\n- State: pending\n\n${long}\n`);
  file.open().put("T1", { problem: "x\n".repeat(150_000) });
  expect(file.open().get("T1")?.problem).toHaveLength(300_000);
});

test("processes that write at once lose nothing, and take over a dead one's lock", async () => {
  const dir = scratchDir();
  const contents = `
    import { record } from "./src/state/progress.ts";
    import { stateIn } from "./src/state/state.ts";
    const [, , dir, name] = process.argv;
    const { progress } = stateIn(dir);
    for (let at = 0; at < 25; at++) record(progress, "T1", name + at);
    progress.change(() => process.kill(process.pid, "SIGKILL"));`;
  const outfile = join(dir, "writer.mjs");
  await bundleProgram(contents, outfile);

  const names = ["a", "b", "c", "d"];
  const ends = names.map((name) => promisify(execFile)(process.execPath, [outfile, dir, name]).catch((end) => end));
  for (const end of await Promise.all(ends)) expect(end).toMatchObject({ signal: "SIGKILL", stderr: "" });
  const story = stateIn(dir).progress.get("T1")?.story ?? [];
  expect(story.map((line) => line.split(" ")[1]).sort()).toEqual(
    names.flatMap((name) => Array.from({ length: 25 }, (_, at) => name + at)).sort(),
  );
});
