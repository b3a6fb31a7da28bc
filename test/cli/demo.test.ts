import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startLoop } from "../support/project.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { git, scratchDir } from "../support/scratch.ts";

/** As a user with no key and no git identity, who signs every commit. */
async function demo(args, programs = {}) {
  const home = scratchDir({ ".gitconfig": "[commit]\ngpgSign = true\n", ...programs });
  const env = { PATH: `${home}/bin:${process.env.PATH}`, HOME: home, GIT_CONFIG_NOSYSTEM: "1", ANTHROPIC_API_KEY: "" };
  const root = join(scratchDir(), "the sample");
  const run = (more = {}) => startLoop(["demo", "--dir", root, ...args], home, { ...env, ...more }).done;
  return { root, run };
}

const NO_SANDBOX = { "bin/bwrap": "#!/bin/sh\necho 'No permissions to create a namespace' >&2\nexit 1\n" };
const linuxTest = test.skipIf(process.platform !== "linux");

sandboxTest("lands three proven fixes, refuses the cheat and routes the rest", async () => {
  const { root, run } = await demo([]);
  const { code, output } = await run();
  expect(code, output).toBe(0);
  expect(output).toContain("The agent is scripted");
  expect(output).toMatch(/T2 +refused .*without the fix/);
  expect(output).toMatch(/#4 +needs-info/);
  expect(output).toMatch(/#5 +moderator/);
  expect(output).toContain(`cd '${root}'`);
  expect(output).not.toContain("without a sandbox");
  expect(output).toMatch(/git merge loop\/demo .*\n +maintainer-loop milestone/);
  expect(output).not.toContain("maintainer-loop publish");
  expect(git(root, "log", "main..loop/demo").match(/Loop-Proof: red-green/g)).toHaveLength(3);
  expect(git(root, "show", "loop/demo:test/format.test.js")).not.toContain("typeof");

  expect(await run()).toMatchObject({ code: 4, stderr: expect.stringContaining("is not an empty folder") });
});

linuxTest("the scripted agent goes without a sandbox where none works, and says so", async () => {
  const { code, output } = await (await demo([], NO_SANDBOX)).run();
  expect([code, output]).toEqual([0, expect.stringContaining("runs without a sandbox")]);
});

linuxTest("a real agent never does", async () => {
  const { root, run } = await demo(["--agent", "claude"], { ...NO_SANDBOX, "bin/claude": "#!/bin/sh\n" });
  const { code, stderr } = await run({ ANTHROPIC_API_KEY: "dummy-key-for-tests" });
  expect([code, stderr]).toEqual([4, expect.stringContaining("sandbox does not start")]);
  expect(readFileSync(join(root, "loop/config.yaml"), "utf8")).toContain("kind: claude");
});

test("a real agent with no login is refused before anything is made", async () => {
  const { root, run } = await demo(["--agent", "claude"], { "bin/claude": "#!/bin/sh\n" });
  expect(await run()).toMatchObject({ code: 4, stderr: expect.stringContaining("setup-token") });
  expect(existsSync(root)).toBe(false);
});
