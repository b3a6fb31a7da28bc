import { execFileSync } from "node:child_process";
import { copyFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../src/config/package-files.ts";
import { gitRepo, scratchDir } from "../../support/scratch.ts";

test("reads, searches and lists the repository, and nothing outside it", () => {
  const outside = scratchDir({ secret: "needle outside" });
  const root = gitRepo({ "a.txt": "one\ntwo", "src/é.txt": "--needle", "big.txt": "x\n".repeat(20_000) });
  symlinkSync(outside, join(root, "link"));
  copyFileSync(packageFile("dist/file-tools.entry.js"), join(outside, "alone.mjs"));
  const calls = [
    ["read_file", { path: "a.txt", from: 2 }, /^2\ttwo$/],
    ["read_file", { path: "big.txt" }, /\[Cut here/],
    ["search", { pattern: "-*need+le" }, /^src\/é.txt:1:--needle\n$/],
    ["search", { pattern: "absent" }, /^Nothing found/],
    ["list_files", {}, /^a.txt\nbig.txt\nsrc\/é.txt\n$/],
    ["list_files", { path: "src" }, /^src\/é.txt\n$/],
    ["read_file", { path: "link/secret" }, /outside the repository/],
    ["search", { pattern: "needle", path: ".." }, /outside the repository/],
  ];
  const input = calls
    .map(([name, input], id) => JSON.stringify({ id, method: "tools/call", params: { name, arguments: input } }))
    .join("\n");
  const output = execFileSync(process.execPath, [join(outside, "alone.mjs"), root], { input, encoding: "utf8" });
  const answers = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).result.content[0].text);
  expect(answers).toEqual(calls.map(([, , pattern]) => expect.stringMatching(pattern as RegExp)));
});
