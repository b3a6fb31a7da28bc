import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { maskAll } from "../../../src/stages/dossier/mask.ts";

test("masks a key line by line, so that a diff keeps its numbers, and stops at the end of its string", async () => {
  const body = randomBytes(48).toString("base64");
  const key = `before\n-----BEGIN RSA ${"PRIVATE"} KEY-----\n${body}\n${body}`;
  expect(await maskAll({ key, next: ["plain words", "", 7, true] }, [])).toEqual({
    key: "before\n[redacted]\n[redacted]\n[redacted]",
    next: ["plain words", "", 7, true],
  });
});

test("masks a credential of this machine, and a token that a colour code had split", async () => {
  const split = `gh${"p_"}a1B2c3D4e5F6\x1b[0m${"a1B2c3D4e5F6".repeat(2)}`;
  expect(await maskAll(["use correct-horse-battery", split, "/home/someone"], ["correct-horse-battery"])).toEqual([
    "use [redacted]",
    "[redacted]",
    "/home/someone",
  ]);
});
