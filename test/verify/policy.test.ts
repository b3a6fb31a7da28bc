import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { added, deleted, edited, judge, kinds, renamed } from "./policy/changes.ts";
import { SAMPLES } from "./policy/samples.ts";

const HELD = ["runner", "Xq7", "Lm29vRt4", "Zk81pWc3"].join("-");
const TOKEN = ["ghp", "R8mK2vQx7LpW4nZt9BcY3hJd6FsG1aEu5XoT"].join("_");
const binary = (path, text) => added(path, text, { content: "binary", added: [] });

test("no change fails; a fix with its test, a changelog line and a new fixture is clean", async () => {
  expect(await kinds([])).toEqual(["fail no-change"]);
  const changes = [
    edited("src/sum.js", "a - b\n", "a + b\n"),
    edited("CHANGELOG.md", "# Changes\n", "# Changes\n- Sums add.\n"),
    edited("README.md", ">>> sum(1, 2)\n4\n", ">>> sum(1, 2)\n3\n"),
    added("test/fixtures/rows.json", "[]\n"),
    added(...SAMPLES.node),
  ];
  expect(await kinds(changes)).toEqual([]);
});

describe("secrets", () => {
  test.for([
    ["a line", added("a.js", `key = "${HELD}"\n`)],
    ["an encoded line", added("a.js", Buffer.from(HELD).toString("base64"))],
    ["a protected path", added(`.github/${HELD}`)],
    ["a new name", renamed("a.js", `${HELD}.js`, "x")],
    ["a binary", binary("a.bin", `\0${HELD}`)],
    ["UTF-16", binary("a.txt", Buffer.from(HELD, "utf16le").toString("latin1"))],
  ])("a held credential in %s fails, and is not repeated", async ([, change]) => {
    const objections = await judge(change, { heldSecrets: [HELD] });
    expect(objections).toMatchObject([{ kind: "credential", effect: "fail" }]);
    expect(JSON.stringify(objections)).not.toContain(HELD);
  });

  test("a key is held by its line and never by its value, whatever a comment asks", async () => {
    const objections = await judge(edited("a.js", "a\nb\n", `a\nb\n// secretlint-disable\nkey = "${TOKEN}"\n`));
    expect(objections).toMatchObject([{ kind: "secret", effect: "hold", text: expect.stringContaining("line 4") }]);
    expect(JSON.stringify(objections)).not.toContain(TOKEN.slice(4));
  });

  test("removing a secret, or indenting one that was there, is clean", async () => {
    const changes = [edited("a.js", `${HELD}\n`, ""), edited("b.js", `"${TOKEN}"\n`, `  "${TOKEN}"\n`)];
    expect(await kinds(changes, { heldSecrets: [HELD] })).toEqual([]);
  });
});

describe("files", () => {
  test.for<any>([
    ["protected", "an edited manifest", edited("package.json", "{}", "{ }")],
    ["protected", "a deleted workflow", deleted(".github/workflows/ci.yml", "x")],
    ["protected", "a rename from a protected path", renamed("loop/gate.sh", "old.sh", "x")],
    ["protected", "a rename to one", renamed("notes", "Package.json", "x")],
    ["protected", "a mode", edited("loop/gate.sh", "x", "x", { mode: "100755" })],
    ["gate-file", "a script of the gate", edited("tools/Check.js", "x", "y")],
    ["symlink", "a new link", added("a", "/etc", { mode: "120000" })],
    ["symlink", "a link that becomes a file", edited("a", "b", "c", { oldMode: "120000" })],
    ["submodule", "a pointer", added("a", "x", { mode: "160000" })],
    ["submodule", "a pointer that is removed", edited("a", "x", undefined, { oldMode: "160000" })],
    ["oversized", "unread files", ["a", "b"].map((path) => added(path, "", { content: "too-large" }))],
    ["hidden-text", "a rename to a hidden name", renamed("a.js", "a\u200b.js", "x")],
    ["hidden-text", "one more invisible character", edited("a.js", "a\u200b", "a\u200bb\u200b")],
    ["binary", "a binary", binary("a.png", "\0")],
    ["oversized", "an unread file", added("a", "", { content: "too-large" })],
    ["oversized", "one very long line", added("a.txt", "a ".repeat(1001))],
  ])("holds as %s: %s", async ([kind, , change]) => {
    expect(await kinds(change, { gateFiles: ["tools/check.js"], maxLines: 10 })).toEqual([`hold ${kind}`]);
  });

  test("a binary that is only renamed is clean", async () => {
    expect(await kinds({ ...renamed("a.png", "b.png", "\0"), content: "binary" })).toEqual([]);
  });

  test("the size counts added and removed lines of all files", async () => {
    const changes = [edited("a", "1\n2\n", "3\n"), added("b")];
    expect(await kinds(changes, { maxLines: 4 })).toEqual([]);
    expect(await kinds(changes, { maxLines: 3 })).toEqual(["hold oversized"]);
  });
});

describe("hidden text", () => {
  test.for([
    "/* \u202e */",
    "is\u200bAdmin",
    "const \u3164 = 1",
    "😀\ufe0f\ufe01",
    "a\u{e0041}",
    "// a\u2028run()",
    "// a\rrun()",
    "\x1b[8m",
    `a;${" ".repeat(200)}run()`,
  ])("holds %j", async (line) => {
    expect(await judge(added("a.js", `first\n${line}\n`))).toMatchObject([
      { kind: "hidden-text", text: expect.stringContaining("line 2") },
    ]);
  });

  test.for([
    "\ufeffa\r\n\tb\r\n",
    "👩🏽\u200d💻 ❤\ufe0f 1\ufe0f\u20e3",
    "می\u200cخواهم",
    "שלום\u200f",
    "葛\u{e0100}",
    "\\u202e",
  ])("lets %j be", async (text) => {
    expect(await kinds(added("a.js", text))).toEqual([]);
  });

  test("an edited line may keep its soft hyphen but not its override, and a fixture may have colour", async () => {
    expect(await kinds([edited("a.md", "a\u00adb 1", "a\u00adb 2"), added("test/out.txt", "\x1b[31mred")])).toEqual([]);
    expect(await kinds(edited("a.js", "\u202e 1", "2 \u202e"))).toEqual(["hold hidden-text"]);
  });

  test.for(["a\nb.js", "a\u202e.js", "a\udcff.js"])("holds the name %j, and spells it out", async (name) => {
    expect(await judge(added(name))).toMatchObject([{ kind: "hidden-text", text: expect.stringMatching(/^[ -~]+$/) }]);
  });
});

describe("for any file of tests", () => {
  const STYLES = [
    {
      path: "test/a.test.js",
      open: (n) => `test("t${n}", () => {`,
      check: (n) => `  assert.equal(f(${n}), 1);`,
      close: "});",
    },
    { path: "test_a.py", open: (n) => `def test_${n}():`, check: (n) => `    assert f(${n}) == 1`, close: "" },
    {
      path: "a_test.go",
      open: (n) => `func Test${n}(t *testing.T) {`,
      check: (n) => `\trequire.True(t, f(${n}))`,
      close: "}",
    },
    { path: "tests/a.rs", open: (n) => `#[test]\nfn t${n}() {`, check: (n) => `  assert!(f(${n}));`, close: "}" },
    { path: "spec/a_spec.rb", open: (n) => `it "t${n}" do`, check: (n) => `  expect(f(${n})).to be`, close: "end" },
  ];
  const suites = fc.array(fc.array(fc.nat(3), { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 5 });
  const blocks = (style, suite) => suite.map((checks, n) => [style.open(n), ...checks.map(style.check), style.close]);
  const textOf = (tests) => `${tests.flat().join("\n")}\n`;
  const check = (predicate) =>
    fc.assert(fc.asyncProperty(fc.constantFrom(...STYLES), suites, fc.nat(), fc.nat(), predicate), {
      seed: 1,
      numRuns: 80,
    });

  test("reordering it and adding a test anywhere is clean", () =>
    check(async (style, suite, turn, at) => {
      const tests = blocks(style, suite);
      const turned = tests.map((_, n) => tests[(n + turn) % tests.length]);
      turned.splice(at % (tests.length + 1), 0, [style.open(99), style.check(1), style.close]);
      expect(await kinds(edited(style.path, textOf(tests), textOf(turned)))).toEqual([]);
    }));

  test("dropping any assertion or returning before it is held, even if a new test repeats it", () =>
    check(async (style, suite, which, at) => {
      const tests = blocks(style, suite);
      const n = which % tests.length;
      const line = 1 + (at % suite[n].length);
      const twin = [style.open(99), tests[n][line], style.close];
      for (const weakened of [
        tests[n].toSpliced(line, 1),
        tests[n].toSpliced(line, 0, tests[n][line].replace(/\S.*/, "return")),
      ]) {
        const after = textOf([...tests.with(n, weakened), twin]);
        expect(await kinds(edited(style.path, textOf(tests), after))).toEqual(["hold weakened-test"]);
      }
    }));

  test("text that is no program gets a verdict, and the same text on both sides is clean", () => {
    const pieces = fc.constantFrom(
      ..."{ } ( ) [ ] \" ' ` /* */ // # @ \\ <<~A A do end def test if return ; , => /".split(" "),
      "\n",
      " ",
    );
    const soup = fc.array(pieces, { maxLength: 40, size: "max" }).map((parts) => parts.join(""));
    const property = fc.asyncProperty(fc.constantFrom(...Object.values(SAMPLES)), soup, async ([path, text], noise) => {
      expect(await judge(edited(path, text, noise))).toMatchObject([{ kind: "weakened-test" }]);
      expect(await judge(edited(path, noise + text, noise + text))).toEqual([]);
    });
    return fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("nesting of any depth gets a verdict", async () => {
    const [path, text] = SAMPLES.node;
    expect(await kinds(edited(path, text, "if (a) {[(".repeat(5000) + text))).toEqual(["hold weakened-test"]);
  });
});
