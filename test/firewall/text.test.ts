import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { clip, defuseReferences, oneLine, printable, quoteData } from "../../src/firewall/text.ts";
import { inTags, madeOf, OTHER_SCRIPTS, SEEDED } from "./samples.ts";

test.each([
  ["\x1b[1;31mred\x1b[0m\x1b[2J", "red"],
  ["\x1b]52;c;aGk=\x07", "<U+001B>]52;c;aGk=<U+0007>"],
  ["a\r\nb\rc\td", "a\nb\nc\td"],
  ["\u202Ea\u200B\x9b\0\uD800", "<U+202E>a<U+200B><U+009B><U+0000><U+D800>"],
  ["a\u2028b", "a<U+2028>b"],
  [inTags("a"), "<U+E0061>"],
  [OTHER_SCRIPTS, OTHER_SCRIPTS],
])("printable(%j)", (text, expected) => expect(printable(text)).toBe(expected));

const terminalText = madeOf("\x1b", "[", "31m", "\r", "\n", "\u202E", "\x07", "😀", " ", "a");

test("printable text has no control characters and stays as it is", () => {
  fc.assert(
    fc.property(terminalText, (text) => {
      expect(printable(text)).not.toMatch(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u);
      expect(printable(printable(text))).toBe(printable(text));
    }),
    SEEDED,
  );
});

test("oneLine fits, and neither it nor clip splits a character", () => {
  expect(oneLine(" a\n\tb ", 3)).toBe("a b");
  expect(oneLine("abcdef", 4)).toBe("abc…");
  fc.assert(
    fc.property(terminalText, fc.nat(20), (text, max) => {
      expect(oneLine(text, max).length).toBeLessThanOrEqual(max);
      expect(oneLine(text, max)).not.toMatch(/[\p{Cc}\p{Cs}]/u);
      expect(clip(text, max)).not.toMatch(/\p{Cs}/u);
    }),
    SEEDED,
  );
});

test("clip keeps both ends and counts what it cut", () => {
  expect(clip("0123456789", 10)).toBe("0123456789");
  expect(clip("0123456789", 4)).toBe("01\n[… 6 characters cut …]\n89");
});

test("quoted data is unchanged, and cannot close its wrapper with a tag that it has seen", () => {
  const text = `${quoteData("issue", "a")}\n<T> $(x) {{y}} \`\`\``;
  const lines = quoteData("issue", text).split("\n");
  expect(lines.slice(1, -1).join("\n")).toBe(text);
  expect(text).not.toContain(lines.at(-1));
  expect(lines.join("\n")).toBe(quoteData("issue", text));
  expect(quoteData('a">\n<b', "c")).toMatch(/^<data-\w+ label="a'' 'b" [^<>\n]+>\nc\n/);
});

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
