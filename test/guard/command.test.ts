import { expect, test } from "vitest";
import { waitingFindings } from "../../src/guard/state.ts";
import { project } from "../support/project.ts";
import { commitFiles } from "../support/scratch.ts";
import { CI, CURRENT, githubWithActions, TOKEN, workflow } from "./guarded.ts";

async function onGitHub(files) {
  const github = await githubWithActions();
  const repo = await project({
    issues: 0,
    milestone: false,
    files,
    config: { tracker: github.settings },
    env: github.env,
  });
  return { ...repo, github };
}

test("guard exits 0 on its baseline, 1 on news and 4 on a broken check, in every format", async () => {
  const repo = await project({ issues: 0, milestone: false });
  const first = await repo.loop("guard");
  expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/is now the baseline[\s\S]*Nothing is new/) });
  expect(first.stdout).toMatch(/branch rules +not run/);

  const commit = commitFiles(repo.dir, { "a key\u001b]0;.txt": `\n${TOKEN}\n` });
  const [text, json, sarif] = await Promise.all(
    [[], ["--json"], ["--sarif"]].map((flags) => repo.loop("guard", ...flags)),
  );
  expect([text.code, json.code, sarif.code]).toEqual([1, 1, 1]);
  expect(text.stdout).toContain(`G1  high  a key<U+001B>]0;.txt:2 in ${commit.slice(0, 7)}`);
  expect(JSON.parse(json.stdout).findings).toMatchObject([{ id: "G1", class: "secrets", commit }]);
  expect(JSON.parse(sarif.stdout).runs[0].results).toMatchObject([
    { ruleId: "secrets/secret", level: "error", locations: [{ physicalLocation: { region: { startLine: 2 } } }] },
  ]);
  expect(text.output + json.output + sarif.output).not.toContain(TOKEN.slice(4));

  const inbox = await repo.loop("inbox");
  expect(inbox.stdout).toMatch(/G1[\s\S]*a key<U\+001B>\]0;\.txt:2[\s\S]*approve G1/);
  expect(inbox.output).not.toContain(TOKEN.slice(4));

  commitFiles(repo.dir, { "bunfig.toml": "[install" });
  const broken = await repo.loop("guard");
  expect(broken).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/broken +bunfig.toml cannot be parsed[\s\S]*G1/),
  });
  expect((await repo.loop("approve", "G1")).code).toBe(0);
  expect(waitingFindings(repo.dir).filter(({ check }) => check === "secrets")).toEqual([]);
  expect(await repo.loop("guard", "--fix", "--baseline")).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("together"),
  });
});

test("guard --fix holds one change, however often it runs, which lands with no builder once it is approved", async () => {
  const loose = `# Caf\u00e9\n${workflow("uses: actions/checkout@v4", "uses: gone/action@v1")}`;
  const repo = await onGitHub({ [CI]: Buffer.from(loose, "latin1") });
  const main = repo.git("rev-parse", "main");
  const fixed = await repo.loop("guard", "--fix");
  expect(fixed).toMatchObject({ code: 1, stdout: expect.stringContaining("gone/action@v1 could not be looked up") });
  expect(JSON.parse((await repo.loop("guard", "--fix", "--json")).stdout).task).toBe("T1");
  expect((await repo.status()).tasks).toMatchObject([{ id: "T1", state: "held" }]);
  const patch = repo.git("diff", "-U0", "main", "refs/loop/work-1/T1");
  expect(patch).toContain(`+      - uses: actions/checkout@${CURRENT} # v4.10.0`);
  expect(patch).not.toContain("-# Caf");
  expect([repo.git("rev-parse", "main"), repo.commits("work-1"), repo.git("status", "--porcelain")]).toEqual([
    main,
    [],
    "",
  ]);

  const held = repo.git("rev-parse", "refs/loop/work-1/T1^{tree}");
  expect((await repo.loop("inbox")).stdout).toContain(`actions/checkout@${CURRENT}`);
  expect((await repo.loop("approve", "T1")).code).toBe(0);
  const run = await repo.loop("run");
  expect(run.code, run.output).toBe(0);
  expect(repo.commits("work-1")).toEqual([expect.stringMatching(/^ci: harden the workflows\n.*Loop-Proof: none/s)]);
  expect(repo.git("rev-parse", "loop/work-1^{tree}", "main")).toBe(`${held}\n${main}`);
  expect(["build", "review", "gate"].map((step) => repo.logs("T1", step).length)).toEqual([0, 1, 1]);
});

test("guard --rules sets nothing without consent, and once with it", async () => {
  const { loop, github } = await onGitHub({ [CI]: workflow() });
  expect(await loop("guard", "--rules")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Required checks: test"),
  });
  expect(await loop("guard", "--rules", "--apply")).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("--yes"),
  });
  expect(github.writes()).toEqual([]);
  expect((await loop("guard", "--rules", "--apply", "--yes")).code).toBe(0);
  expect(JSON.parse((await loop("guard", "--rules", "--apply", "--yes", "--json")).stdout).applied).toBe(false);
  expect(github.writes().map(({ body }) => body.name)).toEqual([
    "baseline-history-protect",
    "baseline-pr-and-checks",
    "baseline-tag-protect",
  ]);
});
