import fc from "fast-check";
import { expect, test } from "vitest";
import { lastObject } from "../../src/agents/last-object.ts";

test.for([
  ["alone", '{"a":1}'],
  ["pretty-printed with CRLF", '{\r\n  "a": 1\r\n}\r\n'],
  ["fenced", 'Here:\n```json\n{"a":1}\n```\nBye.'],
  ["after another object", '{"a":0}{"a":1}'],
  ["after an open brace and a stray quote", 'function f() { say("it\n{"a":1}'],
  ["before code with braces", '{"a":1}\nif (x) { y("}") }\n}}'],
  ["in colour", '\u001b[32m{"a":1}\u001b[0m'],
])("finds an object that is %s", ([, text]) => {
  expect(lastObject(text)).toEqual({ a: 1 });
});

test.for(["", "}", "{", "no object", "[1, 2]", "{a: 1}", '{"a":'])("finds none in %j", (text) => {
  expect(lastObject(text)).toBeUndefined();
});

test("finds any object, whole, among any other output", () => {
  const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }));
  const after = fc.string().map((text) => text.replaceAll("{", ""));
  fc.assert(
    fc.property(fc.string(), object, fc.nat(2), after, (before, value, indent, rest) => {
      const json = JSON.stringify(value, null, indent);
      expect(lastObject(`${before}${json}\nbye ${rest}`)).toEqual(JSON.parse(json));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.for(["}", '"}', '\\"}', "{,}"])("comes to an end on a flood of %s", (piece) => {
  expect(lastObject(piece.repeat(30_000))).toBeUndefined();
});
