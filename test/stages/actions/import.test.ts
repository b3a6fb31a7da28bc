import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import AdmZip from "adm-zip";
import { expect, test } from "vitest";
import { importArtifact } from "../../../src/stages/actions/import.ts";
import { stateIn } from "../../../src/state/state.ts";
import { commitFiles, git, gitRepo, scratchDir, writeFiles } from "../../support/scratch.ts";
import { addTask, bundleOf, commitFix, openWithOwnCache } from "./support.ts";

const BRANCH = "loop/actions-1";

/** A result in which T1 has landed and T2 is held, and a maintainer's clone that knows of neither. */
async function downloaded() {
  const runner = gitRepo({ ".gitignore": ".loop\n" });
  const [home, folder] = [scratchDir(), scratchDir()];
  git(home, "clone", "-q", "--no-local", "--template=", runner, ".");
  const sent = stateIn(folder);
  sent.plan.setHead({ name: "actions-1", base: git(runner, "rev-parse", "main") });
  sent.progress.setHead({ milestone: "actions-1" });
  git(runner, "switch", "-qc", BRANCH);
  addTask(sent, 1, { state: "landed", commit: commitFix(runner, 1) });
  addTask(sent, 2, { state: "held" });
  const pack = (...refs) => writeFiles(folder, { "branch.bundle": bundleOf(runner, BRANCH, ...refs, "^main") });
  pack();
  const project = await openWithOwnCache(home);
  const take = (path = folder, mayArchive = false) => importArtifact(project, path, mayArchive);
  return { runner, home, folder, sent, pack, take, state: project.state };
}

test("takes no approval, review or trust from an artifact, nor a candidate or a question that it cannot back", async () => {
  const { home, folder, sent, take, state } = await downloaded();
  sent.plan.put("T2", { approved: "abc", reviewed: "abc", trusted: true, candidate: "c".repeat(40) });
  sent.triage.put("#3", {
    route: "needs-info",
    cleared: true,
    comment: "draft",
    question: "See https://example.test/x @all",
  });
  const zip = new AdmZip();
  zip.addLocalFolder(folder, "loop-result");
  writeFiles(folder, { "result.zip": zip.toBuffer() });
  await take(join(folder, "result.zip"));
  expect(git(home, "log", "-1", "--format=%s", BRANCH)).toBe("fix: m1");
  expect(state.plan.get("T2")).toMatchObject({
    approved: undefined,
    reviewed: undefined,
    trusted: false,
    candidate: undefined,
  });
  expect(state.triage.get("#3")).toMatchObject({ cleared: false, question: "", comment: undefined });
});

test("a later result replaces an untouched one, but never local decisions or commits", async () => {
  const { runner, home, pack, take, state } = await downloaded();
  await take();
  const second = commitFix(runner, 2);
  pack();
  expect(await take()).toBeUndefined();
  expect(git(home, "rev-parse", BRANCH)).toBe(second);

  addTask(state, 7);
  await expect(take()).rejects.toThrow("unfinished tasks: T7");
  expect(readFileSync(join((await take(undefined, true))!, "PLAN.md"), "utf8")).toContain("## T7");

  const mine = git(
    home,
    "-c",
    "user.name=M",
    "-c",
    "user.email=m@example.test",
    "commit-tree",
    "-p",
    BRANCH,
    "-m",
    "Mine",
    "main^{tree}",
  );
  git(home, "update-ref", `refs/heads/${BRANCH}`, mine);
  await take();
  commitFix(runner, 3);
  pack();
  await expect(take()).rejects.toThrow("has commits here that the artifact lacks");
  expect(git(home, "rev-parse", BRANCH)).toBe(mine);
});

test("refuses a bad artifact with its cause, and changes nothing", async () => {
  const { runner, home, folder, sent, pack, take, state } = await downloaded();
  const zipOf = (bytes) => {
    const zip = new AdmZip();
    zip.addFile("TRIAGE.md", bytes);
    return join(scratchDir({ "a.zip": zip.toBuffer() }), "a.zip");
  };
  await expect(take(join(folder, "nothing"))).rejects.toThrow("does not exist");
  await expect(take(join(folder, "PLAN.md"))).rejects.toThrow("is not a zip file");
  await expect(take(zipOf(Buffer.alloc(17e6)))).rejects.toThrow("the limit is 16000000");
  await expect(take(zipOf(Buffer.from("x")))).rejects.toThrow("has no PROGRESS.md");
  git(runner, "tag", "v1");
  pack("v1");
  await expect(take()).rejects.toThrow("neither its branch nor a task's");

  // Either would have loop/setup.sh run a stranger's code outside the sandbox.
  const foreign = commitFiles(runner, { "package.json": "{}" });
  pack();
  await expect(take()).rejects.toThrow("changes a manifest");
  sent.plan.setHead({ base: foreign });
  await expect(take()).rejects.toThrow("does not start from main");

  rmSync(join(folder, "branch.bundle"));
  await expect(take()).rejects.toThrow("no branch.bundle");
  symlinkSync(join(folder, "PLAN.md"), join(folder, "branch.bundle"));
  await expect(take()).rejects.toThrow("no regular file");
  sent.plan.setHead({ name: "../main" });
  await expect(take()).rejects.toThrow("cannot name a branch");
  expect([state.plan.head(), git(home, "for-each-ref", "refs/heads/loop", "refs/loop", "refs/tags")]).toEqual([
    undefined,
    "",
  ]);
});
