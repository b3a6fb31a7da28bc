import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configSchema } from "../../../src/config/schema.ts";
import { createNotifier } from "../../../src/stages/watching/notify.ts";
import { openState } from "../../../src/state/state.ts";
import { pathRules } from "../../../src/verify/paths.ts";
import { project } from "../../support/project.ts";
import { scratchDir } from "../../support/scratch.ts";

test("tells of a need for a person and of every kind of end, and a failing command harms nothing", async () => {
  const repo = await project({
    config: { notify: ["sh", "-c", "cat >> ../heard; exit 7"] },
    issues: 2,
    agent: {
      triage: ({ issue }) =>
        issue === 1
          ? { route: "moderator", category: "security-report", reason: "SUSPECT details" }
          : { failure: "usage-limit", resetsAt: "2999-01-01T00:00:00Z" },
    },
  });
  repo.configure({ jobs: 1 });
  const limited = await repo.loop("run");
  repo.configure({ agent: { command: ["no-such-agent"] } });
  const broken = await repo.loop("run", "--json");

  expect([limited.code, broken.code]).toEqual([2, 4]);
  expect(limited.stderr.match(/The notify command, sh, ended with exit code 7/g)).toHaveLength(1);
  expect(JSON.parse(broken.stdout)).toMatchObject({ type: "ended", exitCode: 4 });
  const heard = repo.read("../heard");
  expect(heard).not.toContain("SUSPECT");
  expect(
    heard
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { type: "needs-person", id: "#1", kind: "moderator", branch: "loop/sweep-1" },
    {
      type: "ended",
      exitCode: 2,
      text: "repo: run stopped at a usage limit. 0 landed, 1 waiting for you.",
      waiting: [{ id: "#1", kind: "moderator" }],
    },
    { type: "ended", exitCode: 4, reason: expect.stringContaining("no-such-agent") },
  ]);
});

function notifier(notify, timeoutMs?) {
  const root = scratchDir();
  const warnings = [];
  const here = { repo: { root }, config: configSchema.parse({ notify }), state: openState(root) };
  return { root, warnings, ...createNotifier(here, (text) => warnings.push(text), timeoutMs) };
}

test("stops a command that hangs, and then skips to the newest notification", async () => {
  const { root, warnings, onEvent, flush } = notifier(["sh", "-c", "cat >> heard; sleep 600"], 1000);
  for (const id of ["T1", "T2", "T3"]) onEvent({ type: "settled", id, state: "held" });
  await flush();
  expect(warnings).toEqual([expect.stringContaining("did not end in time")]);
  expect(readFileSync(join(root, "heard"), "utf8").match(/(?<="id":")T\d/g)).toEqual(["T1", "T3"]);
});

test.each([
  [["no-such-program"], "was not found"],
  [["sh", "\0"], "could not start"],
])("only warns about %j", async (notify, warning) => {
  const { warnings, onEvent, flush } = notifier(notify);
  onEvent({ type: "notice", text: "", answered: "#4" });
  await flush();
  expect(warnings).toEqual([expect.stringContaining(warning)]);
});

test("stays silent about what needs nobody", async () => {
  const { root, onEvent, flush } = notifier(["touch", "heard"]);
  onEvent({ type: "settled", id: "T1", state: "landed" });
  onEvent({ type: "routed", id: "#1", route: "queued" });
  await flush();
  expect(existsSync(join(root, "heard"))).toBe(false);
});

test.each([[["./scripts/ping.sh"]], [["sh", "-c", "cat | scripts/ping.sh --loud"]]])(
  "protects the script in %j",
  (notify) => {
    const rules = pathRules({ tests: [], protect: [], notify });
    expect(rules.protectedAs("scripts/ping.sh")).toBeDefined();
    expect(rules.protectedAs("scripts/other.sh")).toBeUndefined();
  },
);
