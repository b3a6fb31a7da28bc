import { expect, test } from "vitest";
import { createHighlighter } from "../../../src/cli/report-page/highlight.ts";

const highlight = (path, lines) => createHighlighter()(path, lines).map((line) => line.source);

test("closes and reopens a comment that spans lines", () => {
  expect(highlight("a.ts", ["/* <b>", "*/"])).toEqual([
    '<span class="hljs-comment">/* &lt;b&gt;</span>',
    '<span class="hljs-comment">*/</span>',
  ]);
});

test.each(["notes.txt", "a.constructor", "a.__proto__"])("leaves %s as plain text", (path) => {
  expect(highlight(path, ["if <b>"])).toEqual(["if &#60;b&#62;"]);
});

test("gives up on nesting that would multiply the page", () => {
  const lines = Array(50).fill("`${");
  expect(highlight("a.js", lines)).toEqual(lines);
});
