import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readText, writeText } from "../../src/config/text-file.ts";
import { scratchDir } from "../support/scratch.ts";

test("a write keeps a link and the file's mode, and leaves nothing beside it", () => {
  const dir = scratchDir({ real: "old" });
  chmodSync(join(dir, "real"), 0o770);
  symlinkSync("real", join(dir, "link"));
  writeText(join(dir, "link"), "new");
  expect(readText(join(dir, "real"))).toBe("new");
  expect(lstatSync(join(dir, "link")).isSymbolicLink()).toBe(true);
  expect(statSync(join(dir, "real")).mode & 0o777).toBe(0o770);
  expect(readdirSync(dir)).toEqual(["link", "real"]);
});

test("a link to nothing is not taken for a missing file", () => {
  const dir = scratchDir();
  symlinkSync("gone", join(dir, "config.yaml"));
  expect(() => readText(join(dir, "config.yaml"))).toThrow("is not a regular file");
});
