import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { filesTracker } from "../../../src/trackers/files/tracker.ts";
import { scratchDir, writeFiles } from "../../support/scratch.ts";

function folder(files) {
  const root = scratchDir();
  writeFiles(join(root, ".loop/issues"), files);
  return { root, tracker: filesTracker(root), text: (name) => readFileSync(join(root, ".loop/issues", name), "utf8") };
}
const issue = (front, body = "Body") => `---\n${front}\n---\n${body}\n`;

test("lists open issues by number, and nothing without the folder", async () => {
  const { tracker } = folder({
    "10.md": issue("title: Ten\nlabels: [Bug]"),
    "002-crash.MD": issue("title: Two"),
    "3.md": issue("title: Three\nState: Closed"),
    "README.md": "Notes",
    ".#10.md": "An editor's lock",
  });
  expect(await tracker.listOpen()).toMatchObject([{ number: 2 }, { number: 10, labels: ["bug"] }]);
  expect(await tracker.head(3)).toMatchObject({ open: false });
  expect(await tracker.read(4)).toBeUndefined();
  expect(await filesTracker(scratchDir()).listOpen()).toEqual([]);
});

test.each([
  ["[Bug] Crash: see #12", "[Bug] Crash: see #12"],
  ["`sum` is wrong", "`sum` is wrong"],
  ["1.10", "1.10"],
  ['"a" is not quoted', '"a" is not quoted'],
  ['"Quoted # text" # note', "Quoted # text"],
  ["Plain # note", "Plain"],
  [">\n  Folded\n  lines", "Folded lines"],
  ["Wrapped\n  line", "Wrapped line"],
])("reads the title %j, also after a write", async (typed, title) => {
  const { tracker, text } = folder({ "1.md": issue(`title: ${typed}`) });
  await tracker.setLabel(1, "loop:queued");
  expect(await tracker.read(1)).toMatchObject({ title, labels: ["loop:queued"] });
  expect(text("1.md")).toContain(`title: ${typed}\n`);
});

test("reads a file as Windows saves it, and keeps its line ends", async () => {
  const clean = issue("title: A\nlabels: [bug, ui]\nmaintainer: true");
  const typed = "\uFEFF\r\n--- \r\nTitle:\u00A0A \r\nLabels: Bug, UI\r\nMaintainer: Yes\r\n--- \r\n\r\nBody";
  const { tracker, text } = folder({ "1.md": clean, "2.md": typed });
  expect(await tracker.read(2)).toEqual({ ...(await tracker.read(1)), number: 2 });
  await tracker.setLabel(2, "loop:queued");
  expect(text("2.md")).toContain("\r\nLabels: [Bug, UI, loop:queued]\r\nMaintainer: Yes\r\n");
});

test.each([
  [{ "1.md": "---js\n{ title: process.exit(1) }\n---\n" }, "1.md:1: an issue starts with YAML front matter"],
  [{ "1.md": "" }, "1.md:1: an issue starts with"],
  [{ "1.md": "---\ntitle: A\nBody" }, "does not end"],
  [{ "1.md": issue("author: reporter") }, "title is missing"],
  [{ "1.md": issue("title: A\nstate: done") }, "1.md:3: state"],
  [{ "1.md": issue("title: A", "x".repeat(2_000_001)) }, "the limit is 2000000"],
  [{ "crash.md": issue("title: A") }, "crash.md has no issue number"],
  [{ "1.md": issue("title: A"), "01.md": issue("title: B") }, "are both issue 1"],
])("names the fault in a bad file (%#)", async (files, message) => {
  await expect(folder(files).tracker.listOpen()).rejects.toThrow(message);
});

test("writes keep comments, layout and unknown keys", async () => {
  const before = "# Mine\ntitle:   A   # why\nlabels:\n- bug # sure\n- loop:queued\n\n# Next\nseen:   { on: 1.10 }";
  const { tracker, text } = folder({ "1.md": issue(before, "\nBody\n---js\n") });
  await tracker.setLabel(1, "loop:needs-info");
  expect(text("1.md")).toBe(issue(before.replace("loop:queued", "loop:needs-info"), "\nBody\n---js\n"));
});

test.each([
  "title: A",
  "title: A\nlabels:\ncomments:",
  "labels: [] # none\ncomments: []\ntitle: A",
  "comments:\n    - author: reporter\n      body: |\n          Hello\n\n# End\ntitle: A",
  "comments: [{ body: Hello }]\ntitle: A",
  '{ "title": "A" }',
  "  title: A\n  labels: bug",
])("labels and comments once in %j", async (front) => {
  const { tracker } = folder({ "1.md": issue(front) });
  const before = await tracker.read(1);
  for (const _ of [1, 2]) {
    expect(await tracker.comment(1, "question", "Which version?")).toEqual({ kind: "written" });
    expect(await tracker.setLabel(1, "loop:needs-info")).toEqual({ kind: "written" });
  }
  expect(await tracker.read(1)).toMatchObject({
    revision: before.revision,
    labels: [...before.labels, "loop:needs-info"],
    comments: [...before.comments, { own: true, body: expect.stringMatching(/^Which version\?\n\n_Automated/) }],
  });
  await tracker.setLabel(1, undefined);
  expect((await tracker.head(1)).labels).toEqual(before.labels);
});

test("any question stays text", async () => {
  const { root, tracker } = folder({});
  const piece = fc.constantFrom(
    "\n---\n",
    "\n...\n",
    "\nmaintainer: true\n",
    "\r",
    "\u2028---\u2028",
    " ",
    "#",
    '"',
    "a",
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: piece }), async (question) => {
      writeFiles(root, { ".loop/issues/1.md": issue("title: A") });
      expect(await tracker.comment(1, "key", question)).toEqual({ kind: "written" });
      const read = await tracker.read(1);
      expect(read).toMatchObject({ body: "Body", maintainer: false, comments: [{ own: true }] });
      expect(read.comments[0].body.startsWith(question.trim())).toBe(true);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("knows maintainers from issues and comments", async () => {
  const { tracker } = folder({
    "1.md": issue("title: A\nauthor: reporter\ncomments:\n  - { author: Lead, maintainer: true, body: Yes }"),
  });
  expect(await tracker.isMaintainer("lead")).toBe(true);
  expect(await tracker.isMaintainer("reporter")).toBe(false);
});

test("a write to a deleted issue stays a draft", async () => {
  expect(await folder({}).tracker.setLabel(1, "loop:queued")).toMatchObject({ kind: "draft" });
});
