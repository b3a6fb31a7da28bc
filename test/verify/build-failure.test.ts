import { expect, test } from "vitest";
import { failedToBuild } from "../../src/verify/build-failure.ts";

test.each([
  ["# /w/src/a.js:1\n# exports.a=()=>);\n#               ^\n# SyntaxError: Unexpected token ')'", true],
  ["file:///w/src/a.js:1\nexport const a=()=>);\n    ^\n\nSyntaxError: Unexpected token ')'", true],
  ['E     File "/w/a.py", line 1\nE       def f(:\nE             ^\nE   SyntaxError: invalid syntax', true],
  ["FAIL\tx [build failed]\nFAIL", true],
  ["error: could not compile `x` (lib) due to 1 previous error", true],
  ['/w/src/a.js:4\n  throw new SyntaxError("no value");\n  ^\n\nSyntaxError: no value', false],
  ["<anonymous_script>:1\n{\n^\n\nSyntaxError: Unexpected end of JSON input\n    at parse (/w/src/a.js:2:9)", false],
  ['  File "/w/a.py", line 2, in parse\n    compile(text)\nSyntaxError: invalid syntax', false],
  ["error: test failed, to rerun pass `--lib`", false],
])("%j is a failure to build: %s", (output, expected) => {
  expect(failedToBuild(output, ["src/a.js", "a.py"])).toBe(expected);
});
