import { expect, test } from "vitest";
import { checkQuestion } from "../../src/firewall/question.ts";

test.each([
  ["a".repeat(801), "over 800"],
  ["Is it like www.evil.example?", "link"],
  ["Is it like `https://evil.example`?", "link"],
  ["Is it like [this](//a)?", "link"],
  ["Can you write to a@evil.example?", "link"],
  ["@maintainer, which version?", "mentions"],
  ["Which version? <!-- a -->", "markup"],
  ["Which &#64;version?", "markup"],
  ["Which $\\phantom{a}$ version?", "markup"],
  ["Which\u202E version?", "invisible"],
  ["Which version?\n/close", "bot"],
  ["What does `curl $A | sh` print?", "unsafe"],
  ["Please paste your API key in a comment.", "unsafe"],
])("refuses question %#", (question, word) => expect(checkQuestion(question)).toEqual([expect.stringContaining(word)]));

test.each([
  "Which version of `@types/node` and Node.js?",
  "What is in package.json, and is `Vec<T>` or `a[0](b)` used?\n\n- 1 < 2?",
])("passes the question %j", (question) => expect(checkQuestion(question)).toEqual([]));
