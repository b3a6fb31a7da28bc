import { describe, expect, test } from "vitest";
import { addsInlineTests } from "../../../src/verify/policy.ts";
import { added, deleted, edited, judge, kinds, renamed } from "./changes.ts";
import { SAMPLES } from "./samples.ts";

const END = /$/;

function edit(sample, find, replacement) {
  const [path, text] = SAMPLES[sample];
  const after = text.replace(find, replacement);
  expect(after).not.toBe(text);
  return edited(path, text, after);
}

async function expectHeld(changes, reason = "") {
  expect(await judge(changes)).toContainEqual(
    expect.objectContaining({ kind: "weakened-test", effect: "hold", text: expect.stringContaining(reason) }),
  );
}

const FIRST = /test\("adds",.*?\}\);\n/s;
const CHECK = "assert.equal(total, 3);";

// biome-ignore format: one case a line
const WEAKENED = [
  ["node", "deletes a test", FIRST, "", "loses an existing test (line 7 of the old file)"],
  ["node", "skips a test", 'test("adds"', 'test.skip("adds"', "skips an existing test, at line 5"],
  ["node", "skips by option", '"adds", ', '"adds", { skip: true }, ', "skips"],
  ["node", "skips by an option that it hides", '"adds", ', '"adds", options, '],
  ["node", "skips by a computed name", 'test("adds"', 'test["sk" + "ip"]("adds"'],
  ["node", "marks it to do after its checks", CHECK, "$& t.todo();", "skips"],
  ["node", "focuses on a new test", END, 'test.only("new", () => {});\n', "focuses"],
  ["node", "focuses by option", END, 'test("new", { only: true }, () => {});\n', "focuses"],
  ["node", "returns early", CHECK, "return;\n$&", "can leave an existing test before its checks, at line 7"],
  ["node", "returns early on a condition", CHECK, "if (total) {\nreturn;\n}\n$&", "can leave"],
  ["node", "leaves a loop early", "assert.deepEqual", "continue;\n$&", "can leave"],
  ["node", "comments a line out", CHECK, "// $&", "an assertion"],
  ["node", "wraps a test in a comment", FIRST, "/*\n$&*/\n"],
  ["node", "wraps a test in a string", FIRST, "`\n$&`;\n"],
  ["node", "wraps a test in a condition", FIRST, "if (false) {\n$&}\n", "new condition"],
  ["node", "puts a condition without braces on the line above", CHECK, "if (false)\n$&"],
  ["node", "short-circuits from the line above", CHECK, "false &&\n$&"],
  ["node", "wraps a test in a function", FIRST, "function never() {\n$&}\n"],
  ["node", "wraps a test in a skipped suite", FIRST, 'describe.skip("old", () => {\n$&});\n', "skips"],
  ["node", "catches the failure", CHECK, "try {\n$&\n} catch {}", "handler"],
  ["node", "returns from finally", CHECK, "try {\n$&\n} finally { return; }", "handler"],
  ["node", "changes the expected value", "total, 3", "total, 4"],
  ["node", "loosens the comparison", CHECK, "assert.ok(total);"],
  ["node", "stops calling the code", "sum([1, 2])", "3", "a step"],
  ["node", "moves an assertion to a test where it is trivial", /(assert.equal.*)([\s\S]*)/, '$2test("new", () => { const total = 3; $1 });'],
  ["node", "drops a row", "    [[1], 1],\n", ""],
  ["node", "cuts a table", "  ])", "  ].slice(9))"],
  ["node", "exits", END, "process.exit(0);\n", "ends the test process"],
  ["node", "replaces an assertion function", END, "assert.equal = () => {};\n", "replaces a function"],
  ["node", "exits on a condition", END, "process.exit(never ? 1 : 0);\n", "ends the test process"],
  ["node", "hides assert behind a local", CHECK, "const assert = { equal() {} };\n$&", "replaces a function"],
  ["node", "imports skip as test", "{ test }", "{ skip as test }", "replaces a function"],
  ["node", "imports a laxer assert", "assert/strict", "assert", "import"],
  ["node", "swaps the code for a stub", /import \{ sum.*/, "const sum = () => 3;", "import"],
  ["tape", "lowers a plan", "plan(2)", "plan(1)"],
  ["tape", "skips a subtest", "t.test(", "t.skip("],
  ["tape", "gives an assertion a skip option", "length, 0", "length, 0, { skip: true }", "an assertion"],
  ["vitest", "crosses a test out", 'it("throws"', 'xit("throws"'],
  ["vitest", "expects a failure", 'it("throws"', 'it.fails("throws"'],
  ["vitest", "changes a test without a block", "toBe(0)", "toBeDefined()"],
  ["vitest", "loosens the second line of an assertion", '"list"', ""],
  ["vitest", "drops a row", "    [2, 2],\n", ""],
  ["vitest", "skips from a hook", /\}\);\n$/, "beforeEach(function () { this.skip(); });\n$&", "skips"],
  ["python", "marks a skip", "def test_adds", "@pytest.mark.skip\n$&", "skips"],
  ["python", "adds a decorator of its own", "def test_adds", "@quiet\n$&"],
  ["python", "skips a class", "class Sum", '@unittest.skip("later")\n$&', "skips"],
  ["python", "skips the module", END, "pytestmark = pytest.mark.skip\n", "skips"],
  ["python", "skips the module by an import", END, 'np = pytest.importorskip("nothing")\n', "skips"],
  ["python", "skips from setUp", END, '    def setUp(self):\n        self.skipTest("no")\n', "skips"],
  ["python", "renames a test out of sight", "test_adds", "check_adds"],
  ["python", "takes a class out of sight", "(unittest.TestCase)", ""],
  ["python", "indents a test into another", /@pytest[\s\S]*== n\n/, (found) => found.replace(/^(?=.)/gm, "    ")],
  ["python", "reuses a name", END, "def test_adds():\n    pass\n", "reusing its name, at line 18"],
  ["python", "unbinds a name", END, "del test_adds\n", "reusing"],
  ["python", "drops a parameter", '"n", [1, 2]', '"n", [1]'],
  ["python", "suppresses the failure", "    assert result", "    with suppress(AssertionError):\n        assert result"],
  ["go", "skips", "\tcases :=", '\tt.Skip("flaky")\n$&', "skips"],
  ["go", "adds a build tag", /^/, "//go:build never\n\n", "build tag"],
  ["go", "lowers a name", "TestSum", "Testsum"],
  ["go", "drops a row", "\t\t{2, 3},\n", ""],
  ["go", "gives the rows a way out", "{2, 3}", "{2, 3, skip: true}"],
  ["go", "logs instead of failing", "Errorf", "Logf"],
  ["go", "weakens the condition", "!= c.want", "!= c.want && false"],
  ["go", "drops an example's output", "\t// Output: 3\n", ""],
  ["rust", "ignores a test", "#[test]", "#[test]\n#[ignore]", "skips"],
  ["rust", "expects a panic", "#[test]", "#[test] #[should_panic]"],
  ["rust", "drops the attribute", "#[test]", ""],
  ["rust", "compiles the module out", "cfg(test)", "cfg(any())"],
  ["rust", "changes an assertion", "2]), 3", "2]), 4"],
  ["rust", "ignores a doctest", "```", "```ignore"],
  ["java", "disables a test", "@Test", "@Disabled @Test", "skips"],
  ["java", "drops the annotation", "@Test", ""],
  ["java", "makes a test private", "void adds", "private void adds"],
  ["java", "assumes the impossible", "assertEquals", "assumeTrue(false);\n$&", "skips"],
  ["ruby", "skips", '"adds" do', "$&\nskip", "skips"],
  ["ruby", "skips by metadata", '"adds"', '"adds", skip: true'],
  ["ruby", "wraps in a condition", /^ {2}it[\s\S]*^ {2}end/m, "if false\n$&\nend"],
  ["ruby", "rescues the failure", "    TEXT\n", "$&  rescue Exception\n"],
  ["ruby", "focuses", /end\n$/, 'fit "new" do\nend\nend\n', "focuses"],
  ["php", "skips", "$this->assertSame(3", "$this->markTestSkipped();\n$&", "skips"],
  ["php", "drops the annotation", "/** @test */", ""],
  ["doctest", "changes the output", "    3", "    4"],
  ["doctest", "skips", "2])", "2])  # doctest: +SKIP"],
  ["inSource", "changes an assertion", "toBe(1)", "toBe(2)"],
  ["snapshot", "rewrites a line", "second", "other", "snapshot"],
  ["snapshot", "adds a line to an entry", "second", "extra\nsecond", "snapshot"],
  ["data", "rewrites a row", '"out": 3', '"out": 4', "fixture"],
  ["shell", "exits first", "set -e", "set -e\nexit 0", "ends existing tests"],
];

// biome-ignore format: one case a line
const HONEST = [
  ["node", "appends a test", END, 'test("new", () => {\n  assert.equal(sum([]), 0);\n});\n'],
  ["node", "inserts a test that returns", FIRST, 'test("new", () => {\n  return check();\n});\n$&'],
  ["node", "adds an assertion", CHECK, "assert.ok(total);\n$&"],
  ["node", "adds a callback that returns", CHECK, "const twice = (n) => {\nreturn 2 * n;\n};\n$&"],
  ["node", "adds a loop that continues", CHECK, "for (const n of list) {\nif (n) continue;\n}\n$&"],
  ["node", "extends an import", "{ sum }", "{\n  mean,\n  sum,\n}"],
  ["node", "adds a row after a new comma", "[[2, 2], 4]", "$&,\n    [[], 0],"],
  ["node", "adds a row that starts like an old one", "[[1], 1],", "[[1], 1, 2], $&"],
  ["node", "indents with tabs", /^ +/gm, "\t"],
  ["node", "changes quotes and semicolons", /[";]/g, (found) => (found === '"' ? "'" : "")],
  ["node", "changes line endings", /\n/g, "\r\n"],
  ["node", "moves a test down", /(test\("adds",.*?\}\);\n)(.*)/s, "$2$1"],
  ["node", "retitles a test", '"adds"', '"adds two numbers"'],
  ["node", "groups tests in a suite", FIRST, 'describe("sum", () => {\n$&});\n'],
  ["node", "makes a test async, with more time", '"adds", ()', '"adds", { timeout: 5000 }, async (t)'],
  ["node", "cleans up in finally", CHECK, "try {\n$&\n} finally { close(); }"],
  ["node", "adds a test with its own skip", FIRST, 'test("new", { skip: !posix }, (t) => {\nif (old) return t.skip();\n});\n$&'],
  ["node", "speaks of exits in a string", END, 'test("new", () => {\n  run("process.exit(0); test.only()");\n});\n'],
  ["tape", "bumps a plan", "plan(2);", "plan(3);\n\t\tst.ok(parse);"],
  ["tape", "inserts a subtest that may be skipped", "\tt.equal", "\tt.test('new', { skip: !hasSymbols }, function (st) {\n\t\tst.end();\n\t});\n$&"],
  ["tape", "adds an assertion in brackets", "\tt.end", "\tt['throws'](run);\n$&"],
  ["tape", "writes a method in brackets", "t.equal", "t['equal']"],
  ["node", "quotes a key", "{ total: sum", '{ "total": sum'],
  ["vitest", "adds a row", "[2, 2],", "$&\n[3, 3],"],
  ["vitest", "stops skipping", "it.skip", "it"],
  ["vitest", "joins two lines", /\n +\.toThrow/, ".toThrow"],
  ["python", "appends a test with its own skip", END, '\n@pytest.mark.skipif(WIN, reason="posix")\ndef test_new():\n    pytest.importorskip("yaml")\n'],
  ["python", "appends a method that shares a function's name", END, "\n    def test_adds(self):\n        assert total\n"],
  ["python", "extends an import", "import total", "import (\n    mean,\n    total,\n)"],
  ["python", "adds a parameter", '"n", [1, 2]', '"n", [0, 1, 2]'],
  ["python", "asks for a fixture", "test_adds()", "test_adds(tmp_path)"],
  ["python", "renames a test", "test_adds", "test_adds_two"],
  ["go", "adds a row", "{2, 3},", "$&\n\t\t{3, 6},"],
  ["go", "adds an import", '"testing"', '"os"\n\t$&'],
  ["go", "inserts a test with its own skip", "func TestSum", "func TestNew(t *testing.T) {\n\tif short {\n\t\tt.Skip()\n\t}\n}\n$&"],
  ["rust", "changes the code and its own assert", /9\);\n.*/, "99);\n    return 0;"],
  ["rust", "inserts a test that is ignored somewhere", "#[test]", "#[test]\n#[cfg_attr(miri, ignore)]\nfn new() {}\n$&"],
  ["java", "inserts a test with its own assumption", "@Test", "@Test void other() { assumeTrue(posix); }\n$&"],
  ["java", "declares an exception", "adds()", "adds() throws Exception"],
  ["ruby", "appends a test with its own skip", /end\n$/, '  it "is new" do\n    skip "posix" if windows?\n  end\nend\n'],
  ["ruby", "adds a row", "[1, 2]", "[1, 2, 3]"],
  ["php", "appends a test", /\}\n$/, "    public function testNew(): void\n    {\n        $this->markTestSkipped();\n    }\n}\n"],
  ["doctest", "adds an example", "    3\n", "    3\n    >>> total([])\n    0\n"],
  ["inSource", "fixes the code", "a - b", "a + b"],
  ["snapshot", "adds an entry", END, "\nexports[`b 1`] = `new`;\n"],
  ["data", "adds a row", "3 }", '3 },\n  { "in": 3, "out": 6 }'],
  ["shell", "adds a check", END, '[ "$(sum)" = 0 ]\n'],
];

describe("an edit to existing tests", () => {
  test.for<any>(WEAKENED)("%s: is held when it %s", async ([sample, , find, replacement, reason]) => {
    await expectHeld(edit(sample, find, replacement), reason);
  });

  test.for<any>(HONEST)("%s: is clean when it %s", async ([sample, , find, replacement]) => {
    expect(await judge(edit(sample, find, replacement))).toEqual([]);
  });

  test.for(Object.values(SAMPLES))("%s may gain its last newline, and may not be deleted", async ([path, text]) => {
    expect(await judge(edited(path, text.trimEnd(), text))).toEqual([]);
    await expectHeld(deleted(path, text), "is deleted");
  });

  // biome-ignore format: one case a line
  test.for([
    ["drop one of two equal steps", 'it("a", () => { push(1); push(1); });', 'it("a", () => { push(1, 2); });'],
    ["drop one of two equal assertions", "assert(next());\nassert(next());\n", "assert(next());\n"],
    ["return on the condition that it checks under", "if (a) { assert(b); }", "if (a) { return; }\nif (a) { assert(b); }"],
    ["change the call that must throw", "assert.throws(() => { run(1); });", "assert.throws(() => { run(1, null); });"],
    ["put a check in an empty loop", "assert(a);", "for (const a of []) assert(a);"],
    ["call back early", 'it("a", (done) => { assert(a); done(); });', 'it("a", (done) => { done(); assert(a); });'],
  ])("may not %s", async ([, before, after]) => {
    await expectHeld(edited("a.test.js", before, after));
  });

  test.for([
    'it.each([f("a"), f("b")])("%s", (x) => expect(run(x)).toEqual([1]));',
    'for (const x of [f("a"), f("b")]) assert.deepEqual(run(x), [1]);',
  ])("may add a row to %s, but not drop one or change the check", async (before) => {
    const change = (find, replacement) => edited("a.test.js", before, before.replace(find, replacement));
    expect(await judge(change('f("a")', 'f("z"), $&'))).toEqual([]);
    await expectHeld(change('f("a")', 'f("z")'));
    await expectHeld(change("[1]", "[1, 2]"));
  });

  test("may keep an exit that was there, and import a stricter assert", async () => {
    const before = 'import assert from "assert";\nassert(a);\nprocess.exit(0);\n';
    expect(await judge(edited("a.test.js", before, before.replace('"assert"', '"node:assert/strict"')))).toEqual([]);
  });

  test("may not add an item to what an assertion expects or to what a skip covers", async () => {
    const check = (text) => expectHeld(edited("a.test.js", text, text.replace('["a"]', '["a", "b"]')));
    await check('test("a", () => { expect(["a"]).toContain(run()); });');
    await check('test("a", () => { if (!["a"].includes(os)) { assert(run()); } });');
  });
});

describe("moving tests", () => {
  const [path, text] = SAMPLES.node;
  const header = text.slice(0, text.indexOf("test("));
  const first = FIRST.exec(text)![0];

  test("to another file, or merging two files, is clean", async () => {
    const rest = text.replace(FIRST, "");
    expect(await judge([edited(path, text, rest), added("test/more.test.js", header + first)])).toEqual([]);
    const setUp = "const limit = 3;\n";
    const merged = [edited(path, setUp + rest, setUp + text), deleted("test/more.test.js", setUp + header + first)];
    expect(await judge(merged)).toEqual([]);
  });

  test.for([
    ["node", "test/total.test.js"],
    ["node", "test/unit/sum.test.js"],
    ["tape", "test/parsing.js"],
    ["go", "total_test.go"],
    ["data", "test/fixtures/rows.json"],
  ])("%s to %s is clean", async ([sample, to]) => {
    const [from, content] = SAMPLES[sample];
    expect(await judge(renamed(from, to, content))).toEqual([]);
  });

  test.for([
    ["node", "test/sum.test.js.bak"],
    ["node", "test/sum.js"],
    ["node", "test/sum.spec.js"],
    ["node", "test/sum.test.jsx"],
    ["node", "test/fixtures/sum.test.js"],
    ["node", "test/.hidden/sum.test.js"],
    ["node", "examples/sum.test.js"],
    ["tape", "test/more/parse.js"],
    ["python", "tests/sum_checks.py"],
    ["go", "sum_plan9_test.go"],
    ["go", "_sum_test.go"],
  ])("%s to %s is held", async ([sample, to]) => {
    const [from, content] = SAMPLES[sample];
    await expectHeld(renamed(from, to, content));
  });

  test("tests may follow a renamed source file, but not go over to a stub", async () => {
    const source = renamed("src/sum.js", "src/total.js", "export const sum = 1;\n");
    expect(await judge([source, edit("node", "src/sum.js", "src/total.js")])).toEqual([]);
    expect(await judge([renamed("Sum.java", "Total.java", "x"), edit("java", "Sum.of", "Total.of")])).toEqual([]);
    await expectHeld([added("test/stub.js"), edit("node", "../src/sum.js", "./stub.js")], "import");
  });

  test("a rename is no cover for a changed number", async () => {
    await expectHeld([renamed("docs/3.md", "docs/4.md", "x"), edit("node", "total, 3", "total, 4")]);
  });

  test("an index may not stop loading a file of tests", async () => {
    await expectHeld(edited("test/index.js", 'require("./a");\nrequire("./b");\n', 'require("./a");\n'), "import");
  });
});

describe("a new file", () => {
  test.for([
    ["test/new.test.js", 'it.only("new", () => {});'],
    ["tests/conftest.py", "def pytest_collection_modifyitems(items):\n    items.clear()\n"],
    ["conftest.py", 'collect_ignore = ["tests/test_sum.py"]\n'],
    ["tests/conftest.py", "@pytest.fixture(autouse=True)\ndef quiet():\n    pytest.skip()\n"],
    ["main_test.go", "func TestMain(m *testing.M) {\n}\n"],
  ])("%s is held when it switches other tests off", async ([path, text]) => {
    await expectHeld(added(path, text));
  });

  test.for([
    ["test/fixtures/exits.js", "process.exit(0);\n"],
    ["test/new.test.js", "main().catch(() => process.exit(1));\n"],
    ["tests/conftest.py", "@pytest.fixture\ndef db():\n    pytest.importorskip('db')\n"],
    ["main_test.go", "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n"],
    ["test/new.js", "process.exit(failures ? 1 : 0);\n"],
    ["src/cli.js", "process.exit(0);\n"],
  ])("%s is clean when it does not", async ([path, text]) => {
    expect(await kinds(added(path, text))).toEqual([]);
  });
});

test("addsInlineTests tells a new test in a source file from a change to its code", () => {
  expect(addsInlineTests(edit("rust", "#[test]", "#[test]\nfn new() { assert!(true); }\n$&"))).toBe(true);
  expect(addsInlineTests(edit("rust", "2]), 3);", "$& assert_eq!(sum(&[]), 0);"))).toBe(true);
  expect(addsInlineTests(edit("doctest", "    3\n", "    3\n    >>> total([])\n    0\n"))).toBe(true);
  expect(addsInlineTests(edit("inSource", "toBe(1);", "$&\nexpect(sum(1, 1)).toBe(2);"))).toBe(true);
  expect(addsInlineTests(edit("rust", "list.iter()", "assert!(true);\n$&"))).toBe(false);
  expect(addsInlineTests(edit("inSource", "a - b", "a + b"))).toBe(false);
});
