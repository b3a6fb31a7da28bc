import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ADAPTERS } from "../../src/agents/adapters.ts";
import { diagnoseAgent } from "../../src/agents/diagnose.ts";
import { packageFile } from "../../src/config/package-files.ts";
import { sandboxFor, useLogin } from "../support/agent-call.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { scratchDir } from "../support/scratch.ts";

async function diagnose(kind, script, env = {}) {
  const bin = scratchDir({ [kind]: `#!/bin/sh\n${script}` });
  useLogin({ PATH: `${bin}:${process.env.PATH}`, ...env });
  return diagnoseAgent({ kind }, await sandboxFor(scratchDir()), scratchDir());
}

sandboxTest("names the version and the flags that it lacks, and how to log in", async () => {
  const help = "--json --skip-git-repo-check -s, --sandbox <MODE> --output-schema <FILE> --ephemeral-ish";
  const [program, login] = await diagnose("codex", `[ "$1" = exec ] && echo '${help}' || echo codex-cli 0.40.0`);
  expect(program).toMatchObject({ status: "failed", detail: "Codex 0.40.0 lacks --ephemeral, --ignore-rules." });
  expect(login).toMatchObject({ status: "failed", remedy: expect.stringContaining("codex login") });
});

sandboxTest("shows why a program does not start, and who would pay", async () => {
  const env = { ANTHROPIC_API_KEY: "k", CLAUDE_CODE_OAUTH_TOKEN: "t" };
  const [program, login] = await diagnose("claude", "echo no libfoo >&2; exit 1", env);
  expect(program).toMatchObject({ status: "failed", detail: expect.stringContaining("no libfoo") });
  expect(login).toMatchObject({ status: "warning", remedy: "Unset it to use the subscription." });
});

test("a missing program is one line", async () => {
  const empty = scratchDir();
  useLogin({ PATH: empty });
  expect(await diagnoseAgent({ kind: "gemini" }, undefined, empty)).toMatchObject([
    { status: "failed", remedy: expect.stringContaining("npm install -g @google/gemini-cli@") },
  ]);
});

test("the versions that doctor recommends are the ones that CI installs and the docs name", () => {
  for (const { cli } of Object.values<any>(ADAPTERS).filter((adapter) => adapter.cli)) {
    expect(readFileSync(packageFile(".ci/install-agents"), "utf8")).toContain(`${cli.npmPackage}@${cli.tested}`);
    expect(readFileSync(packageFile("docs/agents.md"), "utf8")).toContain(`${cli.name} ${cli.tested}`);
  }
});
