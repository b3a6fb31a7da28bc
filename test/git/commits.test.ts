import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { openCommitter, readCommit } from "../../src/git/commits.ts";
import { openRepo } from "../../src/git/repo.ts";
import { isRunning } from "../support/processes.ts";
import { git, gitRepo, scratchDir } from "../support/scratch.ts";

async function open(settings) {
  const dir = gitRepo({ "a.txt": "a" });
  for (const [key, value] of Object.entries(settings)) git(dir, "config", key, value);
  const repo = await openRepo(dir);
  return openCommitter(repo, (await readCommit(repo.git, "main")) as any);
}

test("N10: a mistyped commit.gpgSign is refused, and does not mean unsigned", async () => {
  await expect(open({ "commit.gpgSign": "ture" })).rejects.toThrow(/ture.*commit\.gpgsign/i);
});

test("N10: a signer that hangs is killed, and named", async () => {
  const dir = scratchDir({ signer: '#!/bin/sh\necho $$ >"$0.tmp"; mv "$0.tmp" "$0.pid"\nexec sleep 600\n' });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const opening = open({ "commit.gpgSign": "true", "gpg.program": join(dir, "signer") });
  while (!existsSync(join(dir, "signer.pid"))) await sleep(10);
  vi.advanceTimersByTime(30_000);

  await expect(opening).rejects.toThrow(/Could not sign a commit: it gave no answer in time\n.*Unlock the key/);
  vi.useRealTimers();
  await vi.waitUntil(() => !isRunning(Number(readFileSync(join(dir, "signer.pid"), "utf8"))));
});
