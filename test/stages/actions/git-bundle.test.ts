import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openRepo } from "../../../src/git/repo.ts";
import { Refused } from "../../../src/stages/actions/foreign-files.ts";
import { parseBundle, requireFit, unpackBundle } from "../../../src/stages/actions/git-bundle.ts";
import { commitFiles, git, gitRepo } from "../../support/scratch.ts";
import { bundleOf, gitWith } from "./support.ts";

const LIMITS = { bytes: 1e6, unpackedBytes: 1e6, commits: 1 };

/** Bundles the commit that `make` gives, and offers it to a clone that has only the base. */
async function offer(make) {
  const dir = gitRepo({ "a.txt": "a\n" });
  const base = git(dir, "rev-parse", "HEAD");
  git(dir, "clone", "-q", "--no-local", "--template=", ".", ".git/other");
  const commitTree = (...rows) =>
    git(dir, "commit-tree", "-p", base, "-m", "x", gitWith(rows.join("\n"), dir, "mktree"));
  git(dir, "update-ref", "refs/work", make(dir, commitTree));
  const [repo, bytes] = [await openRepo(`${dir}/.git/other`), bundleOf(dir, "refs/work", `^${base}`)];
  return { repo, bytes, base, unpack: async (given = bytes) => unpackBundle(repo, parseBundle(given), base, LIMITS) };
}

test("takes an honest bundle, under no ref", async () => {
  const { repo, base, unpack } = await offer((dir) => commitFiles(dir, { "a.txt": "b\n" }));
  const refs = git(repo.root, "for-each-ref");
  const [[id, parents]] = await unpack();
  expect([git(repo.root, "show", `${id}:a.txt`), parents]).toEqual(["b", [base]]);
  expect(git(repo.root, "for-each-ref")).toBe(refs);
});

const blobIn = (dir, text) => gitWith(text, dir, "hash-object", "-w", "--stdin");
const noise = randomBytes(150_000).toString("hex");

test.each([
  ["a file that inflates", "unpacks to more", (dir) => commitFiles(dir, { big: Buffer.alloc(2e6) })],
  [
    "deltas that inflate",
    "unpacks to more",
    (dir) => commitFiles(dir, Object.fromEntries([1, 2, 3, 4].map((n) => [n, noise + n]))),
  ],
  [
    "one file under many names",
    "too large to check out",
    (dir, commitTree) => commitTree(...[1, 2, 3, 4].map((n) => `100644 blob ${blobIn(dir, noise)}\t${n}`)),
  ],
  [
    "trees that name each other a billion times",
    "too large to check out",
    (dir, commitTree) => {
      let entry = `100644 blob ${blobIn(dir, "")}`;
      const rows = () => Array.from({ length: 1000 }, (_, n) => `${entry}\t${n}`);
      for (const _ of [1, 2]) entry = `040000 tree ${gitWith(rows().join("\n"), dir, "mktree")}`;
      return commitTree(...rows());
    },
  ],
  ["a path named .git", "malformed object", (dir, commitTree) => commitTree(`100644 blob ${blobIn(dir, "x")}\t.git`)],
  ["a second commit", "more commits than", (dir) => commitFiles(dir, {}) && commitFiles(dir, { b: "b" })],
])("refuses %s", async (_, reason, make) => {
  await expect((await offer(make)).unpack()).rejects.toThrow(reason);
});

test("a cut or changed bundle is refused, and never crashes the reader", async () => {
  const { repo, bytes, unpack } = await offer((dir) => commitFiles(dir, { "a.txt": "b\n" }));
  await expect(unpack(bytes.subarray(0, -30))).rejects.toThrow("cut short");
  await expect(unpack(bytes.subarray(0, -5))).rejects.toThrow("malformed object");
  await expect(unpack(Buffer.from("<html>"))).rejects.toThrow("not a git bundle");
  const property = fc.property(fc.nat(bytes.length - 1), fc.nat(255), (at, value) => {
    try {
      requireFit(repo, parseBundle(Buffer.from(bytes).fill(value, at, at + 1)).pack, LIMITS);
    } catch (error) {
      expect(error).toBeInstanceOf(Refused);
    }
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});
