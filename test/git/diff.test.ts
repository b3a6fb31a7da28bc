import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeBytes, encodeBytes } from "../../src/git/bytes.ts";
import { fingerprintOf, readDiff, readPatch } from "../../src/git/diff.ts";
import { rowsOf } from "../../src/git/line-diff.ts";
import { gitIn } from "../../src/git/run.ts";
import { commitFiles, git, gitRepo } from "../support/scratch.ts";
import { added, edited, renamed } from "../verify/policy/changes.ts";

const numbered = (count, word = "line") => Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");
const lastChange = (dir) => readDiff(gitIn(dir), "HEAD~", "HEAD");

/** A tree whose names are any bytes, which not every file system would take. */
function treeOf(dir, names, content = "x\n") {
  const run = (args, input) => execFileSync("git", args, { cwd: dir, input, encoding: "utf8" }).trim();
  const id = run(["hash-object", "-w", "--stdin"], content);
  const entries = names.flatMap((name) => [Buffer.from(`100644 blob ${id}\t`), Buffer.from(name), Buffer.of(0)]);
  return run(["mktree", "-z"], Buffer.concat(entries));
}

describe("readDiff", () => {
  test("reads every kind of change, from a checkout or from a bare git dir", async () => {
    const dir = gitRepo({ edit: "a\r\nb\r\nc", gone: "gone\n", old: numbered(20), run: "run\n", link: "file\n" });
    for (const name of ["gone", "old", "link"]) rmSync(join(dir, name));
    chmodSync(join(dir, "run"), 0o755);
    symlinkSync("/elsewhere", join(dir, "link"));
    gitRepo({ inner: "x" }, join(dir, "sub"));
    commitFiles(dir, { edit: "a\r\nB\r\nc", "dir/new": numbered(21), image: Buffer.of(0, 255), empty: "" });

    const changes = await lastChange(dir);
    expect(changes).toMatchObject([
      { status: "renamed", oldPath: "old", path: "dir/new", added: [{ number: 21, text: "line 21" }], removed: [] },
      { status: "modified", path: "edit", added: [{ number: 2, text: "B" }], removed: [{ number: 2, text: "b" }] },
      { status: "added", path: "empty", content: "text", added: [] },
      { status: "deleted", path: "gone", before: "gone\n", mode: "000000" },
      { status: "added", path: "image", content: "binary", after: "\0ÿ", added: [] },
      { status: "modified", path: "link", oldMode: "100644", mode: "120000", after: "/elsewhere" },
      { status: "modified", path: "run", mode: "100755", added: [] },
      { status: "added", path: "sub", mode: "160000" },
    ]);
    git(dir, "clone", "-q", "--bare", ".", "bare.git");
    expect(await readDiff(gitIn(join(dir, "bare.git")), "HEAD~^{tree}", "HEAD")).toEqual(changes);
    expect(await readDiff(gitIn(dir), "HEAD", "HEAD")).toEqual([]);
  });

  test("an earlier reading is used again only for the very same blobs, paths and modes", async () => {
    const dir = gitRepo({ a: "1\n" });
    commitFiles(dir, { a: "2\n" });
    const changes = await lastChange(dir);
    const read = (likely) => readDiff(gitIn(dir), "HEAD~", "HEAD", likely);
    expect(await read(changes)).toBe(changes);
    for (const key of ["status", "path", "oldPath", "mode", "oldMode", "id", "oldId"])
      expect(await read([{ ...changes[0], [key]: "other" }])).toEqual(changes);
    expect(await read([...changes, ...changes])).toEqual(changes);
  });

  test("no attribute, setting or replacement hides a change", async () => {
    const dir = gitRepo({
      ".gitattributes": "a.js -diff\nb.js diff=quiet\n",
      ".gitmodules": '[submodule "sub"]\npath = sub\nurl = ./sub\nignore = all\n',
      "a.js": "1\n",
      "b.js": "1\n",
    });
    gitRepo({ inner: "x" }, join(dir, "sub"));
    commitFiles(dir, { "a.js": "2\n", "b.js": "2\n" });
    git(dir, "replace", git(dir, "rev-parse", "HEAD:a.js"), git(dir, "rev-parse", "HEAD~:a.js"));
    appendFileSync(
      join(dir, ".git/config"),
      '[diff]\nnoprefix = true\nexternal = false\nignoreSubmodules = all\n[diff "quiet"]\ntextconv = true\n',
    );
    expect(await lastChange(dir)).toMatchObject([
      { added: [{ text: "2" }] },
      { added: [{ text: "2" }] },
      { path: "sub" },
    ]);
    expect(await readPatch(gitIn(dir), "HEAD~", "HEAD", 9999)).toContain("+++ b/b.js\n@@ -1,1 +1,1 @@\n-1\n+2\n");
  });

  test("keeps any file name apart from every other, and on one line of a patch", async () => {
    const dir = gitRepo({});
    const names = ["-x", ":a b", "two\n+lines", "тест", Buffer.of(0xfe), Buffer.of(0xff)];
    const tree = treeOf(dir, names);
    const changes = await readDiff(gitIn(dir), "HEAD", tree);
    expect(changes.map(({ path }) => encodeBytes(path))).toEqual(names.map((name) => Buffer.from(name)));
    expect(await readPatch(gitIn(dir), "HEAD", tree, 9999)).toContain('+++ "b/two\\n+lines"\n');
  });

  test("leaves a huge file unread, and all of a thousand and one", async () => {
    const dir = gitRepo({});
    commitFiles(dir, { huge: "x".repeat(4 * 2 ** 20 + 1), small: "x\n" });
    expect(await lastChange(dir)).toMatchObject([{ content: "too-large", after: "" }, { content: "text" }]);
    const contents = async (count, content) => {
      const tree = treeOf(dir, numbered(count).trim().split("\n"), content);
      return (await readDiff(gitIn(dir), "HEAD~", tree)).map((change) => change.content);
    };
    expect(await contents(1001, "x\n")).toEqual(Array(1001).fill("too-large"));
    expect(await contents(9, Buffer.alloc(4 * 2 ** 20))).toEqual([...Array(8).fill("binary"), "too-large"]);
  });

  test("takes a revision for a revision, never for an option", async () => {
    await expect(readDiff(gitIn(gitRepo({})), "--root", "HEAD")).rejects.toThrow("git diff-tree failed");
  });
});

describe("comparing lines", () => {
  test("the rows of any two texts give both back", () => {
    const text = fc
      .array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n", "d"), { maxLength: 20 })
      .map((parts) => parts.join(""));
    const property = fc.property(text, text, (before, after) => {
      const rows = rowsOf(edited("a", before, after));
      const side = (other) => rows.flatMap(({ sign, raw }) => (sign === other ? [] : raw)).join("");
      expect([side("+"), side("-")]).toEqual([before, after]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("any bytes survive decoding", () => {
    const bytes = fc
      .array(fc.oneof(fc.uint8Array(), fc.constant(Buffer.from("é😀\u{10080}"))))
      .map((parts) => Buffer.concat(parts));
    fc.assert(
      fc.property(bytes, (some) => encodeBytes(decodeBytes(some)).equals(some)),
      { seed: 1, numRuns: 200 },
    );
  });

  test("thousands of scattered new lines are found exactly", () => {
    const change = edited("a", numbered(3000), numbered(3000).replace(/line (\d+)\n/g, "new $1\n$&"));
    expect([change.added.length, change.removed.length]).toEqual([3000, 0]);
  });
});

describe("fingerprintOf", () => {
  const body = "  open();\n  work();\n\n\n  close();\n}\n";
  const base = `function a() {\n${body}function b() {\n${body}`;
  const withLine = (line, find: any = "  work();\n") => edited("a.js", base, base.replace(find, `$&${line}`));

  test("tells apart changes that differ in any way", () => {
    const variants = [
      withLine("  x();\n"),
      withLine("  y();\n"),
      withLine("  x();\r\n"),
      withLine("  x();\n", "  open();\n"),
      withLine("  x();\n", "  work();\n\n"),
      withLine("  x();\n", /b\(\).*work\(\);\n/s),
      { ...withLine("  x();\n"), path: "b.js" },
      { ...withLine("  x();\n"), oldPath: "b.js" },
      { ...withLine("  x();\n"), mode: "100755" },
      edited("a.js", base, base.replace("  work();\n", "")),
      edited("a.js", base, base.trimEnd()),
      ...["a\n", "b\n"].map((next) => edited("a.js", `0\n${next}`, `0\nx\n${next}`)),
      ...["1", "2"].map((id) => added("a.png", "", { content: "binary", id })),
      ...[0xfe, 0xff].map((byte) => added("a.txt", decodeBytes(Buffer.of(byte)))),
      renamed("a.js", "c.js", base),
    ];
    const prints = variants.map((change) => fingerprintOf([change]));
    expect(prints[0]).toMatch(/^[0-9a-f]{12}$/);
    expect(new Set(prints).size).toBe(variants.length);
  });

  test("survives a rebase over changes two lines away", async () => {
    const dir = gitRepo({ a: numbered(20) });
    git(dir, "checkout", "-qb", "fix");
    commitFiles(dir, { a: numbered(20).replace("line 10\n", "fixed\n") });
    const approved = fingerprintOf(await lastChange(dir));
    git(dir, "checkout", "-q", "main");
    commitFiles(dir, { a: `top\n${numbered(22).replace(/line (8|12)\n/g, "other\n")}` });
    git(dir, "rebase", "-q", "main", "fix");
    expect(fingerprintOf(await lastChange(dir))).toBe(approved);
  });
});

describe("readPatch", () => {
  test("is a patch that git applies, when nothing is cut", async () => {
    const dir = gitRepo({ a: numbered(40), gone: "gone\n", old: numbered(9, "old"), open: "no end" });
    git(dir, "rm", "-q", "gone", "old");
    const a = numbered(40).replace(/line (1|9|30)\n/g, "x\ny\n");
    commitFiles(dir, { a, moved: numbered(10, "old"), open: "no end\n", fresh: "no end either" });
    const patch = await readPatch(gitIn(dir), "HEAD~", "HEAD", 9999);
    git(dir, "read-tree", "HEAD~");
    execFileSync("git", ["apply", "--cached"], { cwd: dir, input: patch });
    expect(git(dir, "write-tree")).toBe(git(dir, "rev-parse", "HEAD^{tree}"));
  });

  test("says what it cuts, and padding in one file hides no other", async () => {
    const dir = gitRepo({});
    commitFiles(dir, { "a-padding": numbered(2000, "é"), image: Buffer.of(0), z: "the point\n" });
    const patch = await readPatch(gitIn(dir), "HEAD~", "HEAD", 2000);
    expect(Buffer.byteLength(patch)).toBeLessThanOrEqual(2000);
    expect(patch).toContain("[Not shown: binary]");
    expect(patch).toMatch(/\+the point\n\[The diff is cut: \d+ bytes are not shown, from 1 of 3 files: a-padding\]\n$/);
  });
});
