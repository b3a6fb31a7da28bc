import { readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import which from "which";
import { diagnoseGuardTools } from "../../src/guard/linter.ts";
import { acknowledgeFinding, haltingFindings, waitingFindings } from "../../src/guard/state.ts";
import { commitFiles, git, scratchDir, writeFiles } from "../support/scratch.ts";
import {
  CI,
  CURRENT,
  githubWithActions,
  guarded,
  linterTest,
  NEXT,
  OLD,
  statusOf,
  TOKEN,
  workflow,
} from "./guarded.ts";

const echo = (what) => `run: echo "\${{ github.event.pull_request.${what} }}"`;

linterTest("workflow findings are compared by identity, and the repository cannot silence them", async () => {
  const { first, after } = await guarded({ [CI]: workflow(echo("title")) });
  expect([first.findings, first.known.map(({ check }) => check)]).toEqual([[], ["zizmor", "actionlint"]]);
  expect(await after({ [CI]: `# Moved\n${workflow("run: make", echo("title"))}` }, "workflows")).toEqual([]);
  const swapped = {
    [CI]: workflow(`${echo("body")} # zizmor: ignore[template-injection]`),
    ".github/zizmor.yml": "rules:\n  template-injection:\n    disable: true\n",
    ".github/actionlint.yaml": 'paths:\n  "**":\n    ignore: [".*"]\n',
  };
  expect(await after(swapped, "workflows")).toMatchObject([
    { check: "zizmor", rule: "template-injection", severity: "high", path: CI, line: 7 },
    { check: "actionlint", rule: "expression", path: CI, line: 7 },
  ]);
  expect(await after({ [CI]: workflow() }, "workflows")).toEqual([]);
  expect(await after({ [CI]: workflow(echo("title")) }, "workflows")).toHaveLength(2);
});

linterTest("a linter that is missing is not run; installed later, it tells old from new", async () => {
  const bin = scratchDir();
  symlinkSync(which.sync("git"), join(bin, "git"));
  const path = process.env.PATH;
  vi.stubEnv("PATH", bin);
  const { first, after } = await guarded({ [CI]: workflow(echo("title")) });
  expect(statusOf(first, "zizmor")).toBe("not-run");
  expect(await diagnoseGuardTools()).toMatchObject([{ status: "warning" }, { status: "warning" }]);
  vi.stubEnv("PATH", path);
  expect(await after({ [CI]: workflow(echo("title"), echo("body")) }, "workflows")).toMatchObject([
    { line: 8 },
    { line: 8 },
  ]);
  expect(await diagnoseGuardTools()).toMatchObject([{ status: "ok" }, { status: "ok" }]);
});

linterTest("a workflow that cannot be read breaks the check, and loses no finding", async () => {
  const { after, scan } = await guarded();
  const found = await after({ [CI]: workflow("uses: actions/cache@v4") }, "actions");
  expect(await after({ ".github/workflows/bad.yml": "jobs: [" }, "actions")).toEqual(found);
  const result = await scan();
  expect([statusOf(result, "zizmor"), statusOf(result, "unpinned actions")]).toEqual(["broken", "broken"]);
});

test("checks that do not apply are not called clean, and the checkout is not what is scanned", async () => {
  const { root, scan } = await guarded();
  git(root, "switch", "-qc", "feature");
  commitFiles(root, { [CI]: workflow("uses: actions/cache@v4"), "key.txt": TOKEN });
  const { checks, findings } = await scan();
  expect(findings).toEqual([]);
  expect(checks.filter(({ status }) => status === "clean").map(({ name }) => name)).toEqual([
    "protected paths",
    "secrets",
  ]);
});

test("finds unpinned, stale and unreleased actions, and passes current pins", async () => {
  const github = await githubWithActions();
  const current = [`uses: actions/cache@${CURRENT}`, "uses: ./local"];
  const { first, after, scan } = await guarded({ [CI]: workflow(...current), "test/fixtures/action.yml": "[" }, github);
  expect([statusOf(first, "stale actions"), first.known.filter((finding) => finding.class === "actions")]).toEqual([
    "clean",
    [],
  ]);
  const planted = ["actions/a@v4", `actions/b@${OLD} # v4.10.0`, `actions/c@${"e".repeat(40)}`, "docker://alpine:3"];
  const found = await after({ [CI]: workflow(...current, ...planted.map((uses) => `uses: ${uses}`)) }, "actions");
  expect(found.map(({ rule, line }) => `${rule} ${line}`)).toEqual([
    "unpinned 9",
    "unpinned 12",
    "stale 10",
    "unreleased 11",
  ]);
  github.tags["v4.11.0"] = NEXT;
  expect((await scan({ fresh: true })).findings.at(-1).text).toContain("is v4.10.0, and v4.11.0 is out");
});

test("any change of the branch rules is reported, but not a bypass list that is only hidden", async () => {
  const github = await githubWithActions();
  const rules = [{ type: "deletion" }, { type: "non_fast_forward" }];
  github.rulesets.push({ id: 1, name: "Main", enforcement: "active", rules, bypass_actors: [] });
  const { scan } = await guarded({}, github);
  github.roles.maintainer = "write";
  expect((await scan()).findings).toEqual([]);
  github.roles.maintainer = "admin";
  Object.assign(github.rulesets[0], { rules: rules.slice(1), bypass_actors: [{ actor_id: 2 }] });
  await scan();
  github.rulesets.pop();
  expect((await scan()).findings.map(({ text }) => text)).toEqual([
    'The rules "Main" changed: rule deletion was removed; bypass list is now [{"actor_id":2}].',
    'The rules "Main" changed: it was deleted.',
  ]);
  github.route("GET R/rulesets", { status: 500 });
  expect(statusOf(await scan(), "branch rules")).toBe("broken");
});

test.each([200, 403])(
  "with rulesets answering %i, scanning again costs no quota and writes nothing",
  async (status) => {
    const github = await githubWithActions();
    github.route("GET R/rulesets", { status, body: [] });
    const { root, scan, first } = await guarded(
      { [CI]: workflow("uses: actions/cache@v3", "uses: gone/action@v1") },
      github,
    );
    expect(statusOf(first, "branch rules")).toBe(status === 200 ? "clean" : "not-run");
    const file = () => statSync(join(root, ".loop/guard.json")).ino;
    const before = file();
    github.requests.length = 0;
    expect(await scan()).toEqual({ ...first, baseline: { ...first.baseline, isNew: false } });
    expect([github.charged(), file()]).toEqual([[], before]);
  },
);

test("a protected change is reported though it was undone, and so is a rewind", async () => {
  const { root, after, scan } = await guarded({ LICENSE: "MIT" });
  expect(await after({ "src/a.js": "1" }, "protected")).toEqual([]);
  const changed = commitFiles(root, { LICENSE: "Other" });
  const found = await after({ LICENSE: "MIT" }, "protected");
  expect(found).toMatchObject([{ id: "G1", path: "LICENSE", commit: changed }, { id: "G2" }]);
  for (const { id } of found) acknowledgeFinding(root, id.toLowerCase());
  expect((await scan()).findings).toEqual([]);
  git(root, "reset", "-q", "--hard", changed);
  expect(await scan()).toMatchObject({ findings: [{ id: "G3", path: "LICENSE" }] });
  expect(await scan()).toMatchObject({ findings: [{ id: "G3" }] });
  expect((await scan({ baseline: true })).findings).toEqual([]);
  expect(() => acknowledgeFinding(root, "G3")).toThrow("No finding G3 is waiting");
});

test("a secret is named without its value, survives a baseline, and halts until it is acknowledged", async () => {
  const { root, after, scan } = await guarded();
  expect(await after({ "config.js": "const token = process.env.TOKEN;\n" }, "secrets")).toEqual([]);
  const commit = commitFiles(root, { "config.js": `// Settings\nconst token = "${TOKEN}";\n` });
  commitFiles(root, { "config.js": `const more = 1;\nconst token = "${TOKEN}";\n` });
  expect(await after({ "config.js": "" }, "secrets")).toMatchObject([{ id: "G1", path: "config.js", line: 2, commit }]);
  await scan({ baseline: true });
  expect(haltingFindings(root)).toMatchObject([{ id: "G1", text: expect.stringContaining("GitHub") }]);
  expect(readFileSync(join(root, ".loop/guard.json"), "utf8")).not.toContain(TOKEN.slice(4));
  acknowledgeFinding(root, "G1");
  await scan({ baseline: true, fresh: true });
  expect(haltingFindings(root)).toEqual([]);
});

test("secrets are found in the first commit, a side branch, a merge, a message and UTF-16, once each", async () => {
  const { root, scan } = await guarded({ "first.txt": TOKEN });
  git(root, "switch", "-qc", "side");
  commitFiles(root, { "side.txt": Buffer.from(`\uFEFF${TOKEN}`, "utf16le") });
  git(root, "switch", "-q", "main");
  commitFiles(root, {}, `Use ${TOKEN}`);
  git(root, "merge", "-q", "--no-commit", "side");
  commitFiles(root, { "README.md": TOKEN });
  const { findings } = await scan();
  expect(findings.map(({ path }) => path).sort()).toEqual(["README.md", "first.txt", "side.txt", undefined]);
});

test("what was fetched is scanned when the local branch is behind it", async () => {
  const { root, scan } = await guarded();
  git(root, "remote", "add", "origin", scratchDir());
  git(root, "update-ref", "refs/remotes/origin/main", commitFiles(root, { LICENSE: "Other" }));
  git(root, "branch", "-qu", "origin/main");
  git(root, "reset", "-q", "--hard", "HEAD~");
  expect(await scan()).toMatchObject({ ref: "refs/remotes/origin/main", findings: [{ path: "LICENSE" }] });
});

test("weakened package-manager settings are found; stronger or respelled ones pass", async () => {
  const { after } = await guarded({
    ".npmrc": "ignore-scripts=true\nmin-release-age=3\n",
    "pnpm-workspace.yaml": "minimumReleaseAge: 1440\ntrustPolicy: no-downgrade\nallowBuilds: { esbuild: true }\n",
    "web/.yarnrc.yml": "npmMinimalAgeGate: 4320\nenableScripts: false\n",
    "bunfig.toml": "[install]\nminimumReleaseAge = 259200\n",
    "pyproject.toml": '[tool.uv]\nexclude-newer = "3 days"\n',
  });
  const stronger = {
    ".npmrc": "\uFEFF; Careful\r\nignore-scripts = true\r\nmin-release-age = 7\r\n",
    "web/.yarnrc.yml": "npmMinimalAgeGate: 3d\nenableScripts: false\n",
  };
  expect(await after(stronger, "packages")).toEqual([]);
  const weaker = {
    ".npmrc": `min-release-age=3\nstrict-ssl=false\nregistry=https://${["user", "hunter2"].join(":")}@mirror.example.test/\n`,
    "pnpm-workspace.yaml": "minimumReleaseAge: 1440\nallowBuilds: { esbuild: true, other: true, never: false }\n",
    "web/.yarnrc.yml": "npmMinimalAgeGate: 3d\n",
    "bunfig.toml": "",
    "pyproject.toml": "",
    "package.json": '{ "pnpm": { "dangerouslyAllowAllBuilds": true } }',
  };
  expect((await after(weaker, "packages")).map(({ path, text }) => `${path} ${text}`)).toEqual([
    ".npmrc min-release-age fell from 7 to 3.",
    ".npmrc ignore-scripts no longer protects installs.",
    ".npmrc strict-ssl no longer protects installs.",
    ".npmrc registry now has https://mirror.example.test/.",
    "bunfig.toml minimumReleaseAge no longer protects installs.",
    "package.json dangerouslyAllowAllBuilds no longer protects installs.",
    "pnpm-workspace.yaml trustPolicy no longer protects installs.",
    "pnpm-workspace.yaml allowBuilds now has other.",
    "pyproject.toml exclude-newer no longer protects installs.",
    "web/.yarnrc.yml enableScripts no longer protects installs.",
  ]);
});

test("a deleted settings file is a finding, which stays acknowledged", async () => {
  const { root, after } = await guarded({ ".npmrc": "ignore-scripts=true\n" });
  git(root, "rm", "-q", ".npmrc");
  const [finding] = await after({}, "packages");
  expect(finding.text).toContain("the file is gone");
  acknowledgeFinding(root, finding.id);
  expect(await after({ "a.txt": "a" }, "packages")).toEqual([]);
});

test.each([
  ["{", "is damaged"],
  ['{"version":2}', "from a newer"],
])("the state %s is refused, not replaced", (text, message) => {
  const root = scratchDir();
  writeFiles(root, { ".loop/guard.json": text });
  expect(() => waitingFindings(root)).toThrow(message);
});
