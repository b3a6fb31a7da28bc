import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands.ts";
import { project, startLoop } from "../support/project.ts";
import { gitRepo, scratchDir } from "../support/scratch.ts";

const PATH = process.env.PATH;
const loop = (...args) => startLoop(args, scratchDir(), { PATH }).done;

test.for(Object.values(COMMANDS).flat())("the examples of $usage use it, with options that it has", (entry) => {
  const flags = Object.keys(entry.options ?? {}).flatMap((option) => option.match(/--[\w-]+/g));
  expect(entry.examples).not.toEqual([]);
  for (const example of entry.examples) {
    expect(example.split(" ")[0]).toBe(entry.usage.split(" ")[0]);
    expect(flags).toEqual(expect.arrayContaining(example.match(/--[\w-]+/g) ?? []));
  }
});

test("help <command> and --help say the same, with an example", async () => {
  const [named, flagged] = await Promise.all([loop("help", "deny"), loop("deny", "--help")]);
  expect(named).toEqual(flagged);
  expect(named).toMatchObject({ code: 0, stdout: expect.stringContaining("Example:\n  maintainer-loop deny T2") });
});

test.for([
  ["rnu", "Did you mean run?"],
  ["help rnu", "Did you mean run?"],
  ["run --dryrun", "Did you mean --dry-run?"],
  ["milestone", "maintainer-loop milestone sweep-1"],
])("`%s` is refused with: %s", async ([line, hint]) => {
  expect(await loop(...line.split(" "))).toMatchObject({ code: 4, stderr: expect.stringContaining(hint) });
});

test("a mistyped id or key gets a suggestion", async () => {
  const repo = await project({ issues: 0, milestone: false });
  await repo.loop("add", "Tidy up");
  expect((await repo.loop("approve", "plna")).stderr).toContain('Did you mean "plan"?');
  expect((await repo.loop("drop", "T11")).stderr).toContain("It has T1.");
  repo.configure({ limits: { attemps: 1 } });
  expect((await repo.loop("inbox")).stderr).toContain('Did you mean "attempts"?');
});

test("under npx, an alias makes the suggested commands work", async () => {
  const root = gitRepo({ "a.js": "" });
  const bins = scratchDir({ "node_modules/.bin/maintainer-loop": "#!/bin/sh\n", "bin/maintainer-loop": "#!/bin/sh\n" });
  const tools = PATH.split(":").filter((folder) => !existsSync(`${folder}/maintainer-loop`));
  const env = (bin) => ({ PATH: [`${bins}/${bin}`, ...tools].join(":"), npm_config_user_agent: "npm/11" });
  const { stderr } = await startLoop(["status"], root, env("node_modules/.bin")).done;
  const script = `${stderr.match(/alias .*/)?.[0]}\nmaintainer-loop status`;
  expect(spawnSync("sh", ["-c", script], { cwd: root, encoding: "utf8" }).stdout).toContain("No milestone is open");
  expect((await startLoop(["status"], root, env("bin")).done).stderr).toBe("");
});
