import fc from "fast-check";
import { expect, test } from "vitest";
import { splitLines, tailOf } from "../../src/agents/lines.ts";

test("gives the same lines wherever the chunks end", () => {
  const bytes = Buffer.from("é😀 one\r\n\ntwo\nno end");
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (places) => {
      const lines = [];
      const stream = splitLines((line) => lines.push(line));
      const cuts = [0, ...places.sort((a, b) => a - b)];
      for (const [index, cut] of cuts.entries()) stream.write(bytes.subarray(cut, cuts[index + 1]));
      stream.end();
      expect(lines).toEqual(["é😀 one", "", "two", "no end"]);
    }),
    { seed: 1 },
  );
});

test("a line without end comes in bounded pieces", () => {
  const lengths = [];
  const stream = splitLines((line) => lengths.push(line.length));
  for (let count = 0; count < 200; count++) stream.write(Buffer.alloc(65_536, "x"));
  expect(lengths).toHaveLength(3);
  expect(Math.max(...lengths)).toBeLessThan(4_100_000);
});

test("a tail keeps only the end", () => {
  const tail = tailOf(4);
  for (const letter of "abcdefghijk") tail.add(letter);
  expect(tail.text()).toBe("hijk");
});
