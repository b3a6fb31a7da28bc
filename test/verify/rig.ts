import { rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { readCommit } from "../../src/git/commits.ts";
import { readDiff } from "../../src/git/diff.ts";
import { openRepo } from "../../src/git/repo.ts";
import { createChecker } from "../../src/verify/checker.ts";
import { withWorkshop } from "../../src/verify/workshop.ts";
import { commitFiles, git, gitRepo, scratchDir } from "../support/scratch.ts";

const SHELL_PROJECT = {
  "loop/config.yaml": "sandbox: { kind: none }\n",
  "loop/gate.sh": "#!/bin/sh\nexec loop/test.sh test/*.sh\n",
  "loop/test.sh": '#!/bin/sh\nfor file; do sh -e "$file" || exit 1; done\n',
};

/** Calls `use` with a real checker on a project of shell scripts. `claim` makes a change to it; null deletes a file. */
export async function withJudging(files, use, secrets: string[] = []) {
  vi.stubEnv("XDG_CACHE_HOME", scratchDir());
  onTestFinished(() => void vi.unstubAllEnvs());
  const dir = gitRepo({ ...SHELL_PROJECT, ...files });
  const repo = await openRepo(dir);
  const base: any = await readCommit(repo.git, "main");
  const claim = async (changed, more = {}) => {
    git(dir, "reset", "-q", "--hard", base.id);
    const entries = Object.entries(changed);
    for (const [path, text] of entries) if (text === null) rmSync(join(dir, path));
    const id = commitFiles(dir, Object.fromEntries(entries.filter(([, text]) => text !== null)));
    const [commit, changes] = await Promise.all([readCommit(repo.git, id), readDiff(repo.git, base.id, id)]);
    return { commit, changes, approved: base.id, owner: "T1", pin: false, undo: [], mendsOldCode: true, ...more };
  };
  const options = { repo, config: loadConfig(dir), signal: new AbortController().signal, secrets };
  await withWorkshop(options, (workshop) => use({ ...workshop, checker: createChecker(workshop, base) }, claim));
}
