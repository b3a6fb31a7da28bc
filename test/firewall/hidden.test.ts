import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { splitHidden } from "../../src/firewall/hidden.ts";
import { inTags, madeOf, OTHER_SCRIPTS, SEEDED } from "./samples.ts";

test.each([
  ["a <!-- UNSEEN --> b", "a  b"],
  ["<!--\n\n```\nUNSEEN\n```\n-->b", "b"],
  ["a\n\n<!-- UNSEEN\n\nnever closed", "a\n\n"],
  ["a <!-- ` --> <!-- UNSEEN --> `", "a   `"],
  ["\\`<!-- UNSEEN -->`", "\\``"],
  ["<div>\n`<!-- UNSEEN -->` \\<!-- UNSEEN -->\n</div>", "<div>\n`` \\\n</div>"],
  ["\uFEFF`a`<!-- UNSEEN -->", "`a`"],
  ["a <?UNSEEN?> <![CDATA[ > UNSEEN]]> <!X UNSEEN>", "a   "],
  ["<DIV hidden><div>a</div>UNSEEN</div>b", "[hidden div element removed]b"],
  ['<span style="display: none">UNSEEN</span>', "[hidden span element removed]"],
  ["<template>\n\nUNSEEN\n\n</template>", "[hidden template element removed]"],
  ['<img alt="a > UNSEEN" src="a.png" title=UNSEEN>', '<img src="a.png">'],
  ["a <b UNSEEN and more>b</b UNSEEN>", "a <b>b</b>"],
  ['a <x-y z="UNSEEN is a sentence">', "a <x-y>"],
  ["[//]: # (UNSEEN)\n> [UNSEEN]: <>\n\na", "\n> \n\na"],
  ['[a]\n\n[a]: https://example.com "UNSEEN"', "[a]\n\n[a]: https://example.com"],
  ["![UNSEEN [b] `c`](a.png \"UNSEEN\") [a](b 'UNSEEN') [](UNSEEN)", "![image](a.png) [a](b) "],
  ['<p style="visibility:hidden">UNSEEN</p>', "[hidden p element removed]"],
  ['<a href="UNSEEN in a sentence">a</a>', "<a>a</a>"],
  ['[a]: https://example.com "UNSEEN"\n\n[a]', "[a]: https://example.com\n\n[a]"],
  ["$\\phantom{UNSEEN}$", "$$"],
  ["a\n\n[^1]: UNSEEN and unused\n\nb", "a\n\n\n\nb"],
  ["```js UNSEEN\na\n```", "```js\na\n```"],
  [`${"> ".repeat(20)}<!-- UNSEEN -->`, "> ".repeat(20)],
  [`${"> ".repeat(9)}[//]: # (UNSEEN)\n\na`, `${"> ".repeat(9)}\n\na`],
  [`${"- > ".repeat(10)}[a\\]]: b\n"UNSEEN \`c\`"\n>\nd`, `${"- > ".repeat(10)}\n>\nd`],
  [`[a]\n\n${">".repeat(12)}[a]: https://example.com "UNSEEN"`, `[a]\n\n${">".repeat(12)}[a]: https://example.com`],
])("takes the hidden text out of %j", (markdown, visible) => {
  const parts = splitHidden(markdown);
  expect(parts.visible).toBe(visible);
  expect(parts.hidden.join()).toContain("UNSEEN");
});

test.each([
  "`<!-- a -->` and ``![a](b 'c') ` ``",
  "```html\n<!-- a -->\n<p hidden>b</p>\n[c]: d\n```",
  "- item\n\n  ~~~\n  <!-- a -->\n  ~~~",
  "a\n\n    <!-- indented -->",
  'Vec<T>, a < b, <Button size="small" />, a <script> tag, list[](x), \\<!-- a -->, and <!-- alone',
  "<details><summary>Log</summary>\n\nline\n\n</details>",
  "a stray </script> and another </script>",
  "a[^1]\n\n[^1]: a footnote in use",
  `~~~\n${"> ".repeat(9)}[a]: b\n~~~`,
  OTHER_SCRIPTS,
])("keeps %j", (markdown) => expect(splitHidden(markdown)).toEqual({ visible: markdown, hidden: [] }));

test("invisible characters leave prose, and are shown in code, where they may be the bug", () => {
  expect(splitHidden(`a\u200B\u200D\u202E\u00AD\u3164b${inTags("c")} 😀\uFE0F\uFE01\uFE02`).visible).toBe(
    "ab 😀\uFE0F",
  );
  expect(splitHidden("a\u{E0150}b\u{E0151}").visible).toBe("ab");
  expect(splitHidden(`\`a\u200B${inTags("c")}\``).visible).toBe("`a<U+200B>`");
});

test("survives nesting that would overflow the parser's stack", () => {
  const markdown = `- a\n\n     ${"> ".repeat(15_000)}b`;
  expect(splitHidden(markdown).visible).toBe(markdown);
});

const COMMENT = "<!-- UNSEEN -->";
const markdown = madeOf(
  COMMENT,
  COMMENT,
  "`",
  "``",
  "\n```\n",
  "\n",
  "\n\n",
  "    ",
  "> ",
  "- ",
  "\\",
  "a ",
  "*",
  "[",
  "]",
  "# ",
);
const nodesOf = (node: any): any[] => [node, ...(node.children ?? []).flatMap(nodesOf)];

test("agrees with the full parser on which comments are code", () => {
  fc.assert(
    fc.property(markdown, (text) => {
      const count = (part: string) => part.split("UNSEEN").length - 1;
      const shown = nodesOf(fromMarkdown(text)).filter(({ type }) => /^(?:code|inlineCode|text)$/.test(type));
      expect(count(splitHidden(text).visible)).toBe(count(shown.map(({ value }) => value).join()));
    }),
    SEEDED,
  );
});
