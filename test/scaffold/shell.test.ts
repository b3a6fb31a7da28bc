import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chain, quote, words } from "../../src/scaffold/shell.ts";

test("a quoted word reaches the shell unchanged, and is never split", () => {
  const samples = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"\\$`&;(*\né~") }), { seed: 1, numRuns: 300 });
  const printed = execFileSync("bash", ["-c", `printf '%s\\0' ${samples.map(quote).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(samples);
  for (const word of samples.map(quote)) {
    expect(words(`a  ${word} b`)).toEqual(["a", word, "b"]);
    expect(chain(`a ${word}&&b`)).toEqual([`a ${word}`, "b"]);
  }
});

test.each(["a || b && c", "cd x && b", "(a && b)", "a; b && c"])("%s stays whole", (command) => {
  expect(chain(command)).toEqual([command]);
});
