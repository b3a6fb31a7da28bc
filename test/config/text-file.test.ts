import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readText, removeHalfWrites, writeText } from "../../src/config/text-file.ts";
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

test("a dead writer's half-written file is removed, and a living one's is not", () => {
  const [dead, living] = [spawnSync("true").pid, process.pid].map((pid) => `.PLAN.md.${pid}.tmp`);
  const dir = scratchDir({ [String(dead)]: "", [String(living)]: "", "notes.1.tmp": "" });
  removeHalfWrites(dir);
  expect(readdirSync(dir)).toEqual([living, "notes.1.tmp"]);
});
