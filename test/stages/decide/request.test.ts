import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../src/config/package-files.ts";
import { readRequest } from "../../../src/stages/decide/request.ts";
import { scratchDir, writeFiles } from "../../support/scratch.ts";

test.each(readdirSync(packageFile("templates/recipes")))("%s is a trusted chore with criteria of its own", (recipe) => {
  const work = readRequest(scratchDir(), { text: "", recipe });
  expect(work).toMatchObject({ kind: "chore", trusted: true });
  expect(work.acceptance.length).toBeGreaterThan(2);
  expect(work.problem).not.toContain("acceptance:");
});

test("the user's recipe wins, however it was saved", () => {
  const root = scratchDir();
  writeFiles(root, {
    "loop/recipes/ADR.md": "\uFEFF\r\n---\r\nTitle: Ours\r\nkind: Feature\r\n---\r\nDo it our way.\r\n",
  });
  expect(readRequest(root, { text: "", recipe: "adr" })).toMatchObject({
    title: "Ours",
    kind: "feature",
    problem: "Do it our way.",
  });
});

test("a file needs no front matter, and rules in its text are no front matter", () => {
  const root = scratchDir();
  writeFiles(root, { "ask.md": "# Accept tabs\n\n---\nIn parse().\n---\n" });
  const work = readRequest(root, { text: "", file: join(root, "ask.md"), kind: "BUG" });
  expect(work).toMatchObject({ title: "Accept tabs", kind: "bug", problem: expect.stringContaining("In parse().") });
});

test.each([
  [{ text: " " }, "Say what to do"],
  [{ text: "x".repeat(20_001) }, "longer than 20000 bytes"],
  [{ text: "Do", kind: "feture" }, 'Did you mean "feature"?'],
  [{ text: "", file: "missing.md" }, "There is no file missing.md"],
  [{ text: "", recipe: "../../README" }, "There is no recipe"],
  [{ text: "", recipe: "adr", file: "a.md" }, "not both"],
])("refuses bad request %#", (request, message) => expect(() => readRequest(scratchDir(), request)).toThrow(message));
