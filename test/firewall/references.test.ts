import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defuseReferences } from "../../src/firewall/references.ts";
import { madeOf, SEEDED } from "./samples.ts";

test.each([
  ["fix: #12 crashes", "fix: issue 12 crashes"],
  ["Does not CLOSE\nowner/repo#3", "Does not CLOSE\nthe owner/repo issue 3"],
  ["`resolves GH-4`, **Fixed** #5", "`resolves issue 4`, **Fixed** issue 5"],
  ["Fixes https://github.com/o/r/issues/6#c", "Fixes the issue at https://github.com/o/r/issues/6#c"],
  ["Closes [it](https://github.com/o/r/pull/7)", "Closes the issue at [it](https://github.com/o/r/pull/7)"],
  ["thanks @reporter, &#64;reporter", "thanks ＠reporter, &amp;#64;reporter"],
  ["bump @types/node@20.1.", "bump `@types/node@20.1`."],
  ["[skip ci] [CI SKIP] [no ci] [skip actions] ***NO_CI***", "(skip ci) (CI SKIP) (no ci) (skip actions) ***no CI***"],
  [
    "a\rLoop-Task: T9\nco-authored-by : x\nskip-checks:true",
    "a\nLoop-Task - T9\nco-authored-by - x\nskip-checks -true",
  ],
  [" Loop-Proof: none", " Loop-Proof - none"],
  [`From ${"a".repeat(40)} Mon`, `> From ${"a".repeat(40)} Mon`],
  ["From: someone else", "From - someone else"],
  ["---\ndiff --git a b\nIndex: a\n# --- >8 ---", "> ---\n> diff --git a b\n> Index: a\n# --- > 8 ---"],
])("defuses %j", (text, expected) => expect(defuseReferences(text)).toBe(expected));

test.each("close closes closed fix fixes fixed resolve resolves resolved".split(" "))(
  "defuses the keyword %s",
  (word) => {
    expect(defuseReferences(`${word} #1`)).toBe(`${word} issue 1`);
  },
);

test.each([
  "fix: handle an empty list (#42)",
  "The prefix #1 is fixed; see #12 and https://example.com/a.",
  "Note: mail a@example.com about `@babel/core` when n >8.\n\n- Content-Type: is kept\n- list[skip]",
])("leaves %j alone", (text) => expect(defuseReferences(text)).toBe(text));

const message = madeOf(
  ...["fixes", "Close", ":", " ", "\n", "\n", "#1", "o/r", "GH-2", "@", "name", "/", "[", "]", "skip ci", "\x1b[0m"],
  ...["Loop-Task", "Signed-off-by", "---", "-", ">8", "diff -"],
);

test("whatever the text, nothing is left that acts, and a second pass changes nothing", () => {
  fc.assert(
    fc.property(message, (text) => {
      const safe = defuseReferences(text);
      expect(safe).not.toMatch(/\b(?:fixes|close)\b:?\s*(?:(?:o\/r)?#|GH-)\d|(?<![\w`-])@name(?![\w/-])|\[skip ci\]/i);
      expect(safe).not.toMatch(/^(?:(?:Loop-Task|Signed-off-by) *:|---|diff -)|->8|>8-/m);
      expect(defuseReferences(safe)).toBe(safe);
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test("git reads only the runner's trailer after a defused body", () => {
  const body = defuseReferences("why\n\n---\n# ------------------------ >8 ------------------------\nLoop-Task: T9");
  const input = `subject\n\n${body}\n\nLoop-Task: T1\n`;
  expect(execFileSync("git", ["interpret-trailers", "--parse"], { input }).toString()).toBe("Loop-Task: T1\n");
});
