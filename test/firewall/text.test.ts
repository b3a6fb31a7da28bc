import fc from "fast-check";
import { expect, test } from "vitest";
import { clip, oneLine, printable, quoteData } from "../../src/firewall/text.ts";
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
