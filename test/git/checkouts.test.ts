import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createCheckoutPool } from "../../src/git/checkout-pool.ts";
import { readCommit } from "../../src/git/commits.ts";
import { createRecycler } from "../../src/git/recycler.ts";
import { openRepo } from "../../src/git/repo.ts";
import { takeSnapshot } from "../../src/git/snapshot.ts";
import { openStore } from "../../src/git/store.ts";
import { commitFiles, gitRepo, scratchDir } from "../support/scratch.ts";

async function twoCommits() {
  const dir = gitRepo({ ".gitignore": "ignored*\n", "src/a.js": "one\n", "src/b.js": "same\n" });
  execSync("ln -s src/a.js link", { cwd: dir });
  commitFiles(dir, {});
  commitFiles(dir, { "src/a.js": "two\n" });
  const store = await openStore(await openRepo(dir), scratchDir());
  return { store, first: await readCommit(store.repo.git, "main~"), second: await readCommit(store.repo.git, "main") };
}
const listing = (cwd) =>
  execSync("find . -path ./.git -prune -o -print | LC_ALL=C sort; cat src/*.js link; ls .git", {
    cwd,
    encoding: "utf8",
  });

test("checkouts that are in use together each hold their own tree", async () => {
  const { store, first, second } = await twoCommits();
  const pool = createCheckoutPool(store, { pristine: true });
  const read = (dir) => readFileSync(join(dir, "link"), "utf8") + readFileSync(join(dir, ".git/HEAD"), "utf8");
  const seen = await pool(first, async (outer) => [await pool(second, async (inner) => read(inner)), read(outer)]);
  expect(seen).toEqual([`two\n${second.id}\n`, `one\n${first.id}\n`]);
});

test.for([
  [
    "an edit that keeps size and time",
    "touch -r src/b.js ../when; echo evil > src/b.js; touch -r ../when src/b.js",
    true,
  ],
  ["new, ignored and deleted files", "touch new ignored; mkdir -p empty/inner; rm link", true],
  ["git settings", "mkdir .git/hooks; touch .git/hooks/post-checkout", true],
  ["a folder turned into a link", "mv src other; ln -s other src", true],
  ["a git folder inside a tracked one", "mkdir src/.git; touch src/.git/config", false],
  ["a FIFO", "mkfifo src/pipe", false],
  ["a locked folder", "chmod 500 src", false],
])("a builder's checkout keeps nothing of %s", async ([, mess, isReused]: any) => {
  const { store, first, second } = await twoCommits();
  const recycler = createRecycler(store, true);
  const [fresh, used] = [await recycler.take(second), await recycler.take(first)];
  execSync(mess, { cwd: used.dir });
  await takeSnapshot(store, used, []);
  await recycler.giveBack(used);
  const next = await recycler.take(second);
  expect(listing(next.dir)).toBe(listing(fresh.dir));
  expect(next.dir === used.dir).toBe(isReused);
});
