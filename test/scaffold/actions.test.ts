import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { parse } from "yaml";
import { configSchema } from "../../src/config/schema.ts";
import { installActions } from "../../src/scaffold/actions.ts";
import { need } from "../real-stacks/support/tools.ts";
import { gitRepo, scratchDir, writeFiles } from "../support/scratch.ts";

const WORKFLOW = ".github/workflows/maintainer-loop.yml";
const config = configSchema.parse({ roles: { review: { kind: "opencode", model: "openrouter/some-model" } } });

function installed() {
  const dir = gitRepo({});
  installActions(dir, config);
  return dir;
}

test("the workflow is clean under actionlint and under zizmor's strictest persona", ({ skip }) => {
  need(skip, "actionlint", "zizmor");
  const dir = installed();
  for (const [program, ...args] of [
    ["actionlint"],
    ["zizmor", "--offline", "--persona=auditor", "--strict-collection"],
  ]) {
    const { status, stdout } = spawnSync(program, [...args, WORKFLOW], { cwd: dir, encoding: "utf8" });
    expect(status, stdout).toBe(0);
  }
});

test("each job has only what it needs, and an edited workflow is kept", () => {
  const dir = installed();
  const jobs = Object.entries<any>(parse(readFileSync(join(dir, WORKFLOW), "utf8")).jobs);
  const writes = jobs.map(([id, { permissions }]) => [
    id,
    Object.keys(permissions).filter((key) => permissions[key] === "write"),
  ]);
  expect(Object.fromEntries(writes)).toEqual({
    plan: ["issues"],
    build: [],
    land: [],
    publish: ["contents", "pull-requests"],
  });
  const steps = jobs.flatMap(([, job]) => job.steps);
  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  const withKeys = steps.filter((step) => JSON.stringify(step).includes("secrets."));
  expect(withKeys.map(({ run }) => run.match(/maintainer-loop (actions plan|bundle|land)/)[1])).toEqual([
    "actions plan",
    "bundle",
    "land",
  ]);
  expect(Object.keys(withKeys[0].env).slice(-3)).toEqual([
    "ANTHROPIC_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "OPENROUTER_API_KEY",
  ]);

  writeFiles(dir, { [WORKFLOW]: "# Mine\n" });
  expect(installActions(dir, config).files.map(({ action }) => action)).toEqual(["kept", "kept", "kept"]);
  expect(readFileSync(join(dir, WORKFLOW), "utf8")).toBe("# Mine\n");
});

test("on a bare runner the script asks for bubblewrap, user namespaces and the pinned agents", () => {
  const stub = (name) => `#!/bin/sh\necho "${name} $*"\n`;
  const temp = scratchDir({ "bin/sudo": stub("sudo"), "bin/npm": stub("npm") });
  for (const name of ["mkdir", "tar", "gzip", "chmod", "ln", "git", "node"])
    symlinkSync(which.sync(name), join(temp, "bin", name));
  const env = { PATH: join(temp, "bin"), HOME: temp, RUNNER_TEMP: temp, GITHUB_PATH: join(temp, "path") };
  const { stdout, status } = spawnSync("/bin/sh", ["loop/actions/install.sh"], {
    cwd: installed(),
    env,
    encoding: "utf8",
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /apt-get install .*bubblewrap.*\n.*apparmor_restrict_unprivileged_userns=0\nnpm install .*claude-code@\d\S+ opencode-ai@\d/,
  );
  const [bin] = readFileSync(env.GITHUB_PATH, "utf8").split("\n");
  expect(spawnSync(join(bin, "maintainer-loop"), ["--version"], { env, encoding: "utf8" }).stdout).toMatch(/^\d+\./);
});
