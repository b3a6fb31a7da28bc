import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createPatch } from "diff";
import { execa } from "execa";
import { expect } from "vitest";
import { useLogin } from "../support/agent-call.ts";
import { emulatedGitHub } from "../support/emulator.ts";
import { modelServer } from "../support/model-server.ts";
import { startLoop } from "../support/project.ts";
import { REAL_AGENTS, testWith } from "../support/real-agents.ts";
import { git, gitRepo, scratchDir } from "../support/scratch.ts";
import { landed, milestoneScript, roleOf } from "../support/scripted-milestone.ts";

// Each is a release with a bug and the next release, whose fix and test the scripted model replays.
// The packages are fetched when the test runs. The reports are written for this test.
const QS =
  "side-channel@1.1.1 for-each@0.3.5 has-symbols@1.1.0 iconv-lite@0.5.2 object-inspect@1.14.0 safer-buffer@2.1.2";
const BUGS = [
  {
    buggy: "qs@6.11.0",
    fixed: "qs@6.11.1",
    source: "lib/stringify.js",
    test: "test/stringify.js",
    needs: QS,
    title: "encode commas inside the elements of a comma array",
    report: "`stringify({ a: ['c,d', 'e'] }, { arrayFormat: 'comma', encodeValuesOnly: true })` gives `a=c,d,e`.",
    problem: "With the comma format and only values encoded, a comma in an element is left as a separator.",
  },
  {
    buggy: "qs@6.12.1",
    fixed: "qs@6.12.2",
    source: "lib/parse.js",
    test: "test/parse.js",
    needs: `${QS} es-value-fixtures@1.7.1 has-override-mistake@1.0.1 has-property-descriptors@1.0.2 mock-property@1.1.2`,
    title: "parse encoded brackets like literal ones",
    report: "`parse('foo%5B%5D=1,2,3&foo%5B%5D=4,5,6', { comma: true })` is one list of six. `foo[]=` gives two.",
    problem: "With comma parsing, a key whose brackets are percent-encoded loses one level of nesting.",
  },
  {
    buggy: "shell-quote@1.8.1",
    fixed: "shell-quote@1.8.2",
    source: "quote.js",
    test: "test/quote.js",
    needs: "",
    title: "keep an empty argument",
    report: "`quote(['-x', '', 'y'])` has only two spaces in the middle, so my command gets one argument too few.",
    problem: "An empty string is quoted as nothing, where it should be a pair of single quotes.",
  },
  {
    buggy: "traverse@0.6.9",
    fixed: "traverse@0.6.10",
    source: "index.js",
    test: "test/mutability.js",
    needs: "gopd@1.2.0 typedarray.prototype.slice@1.0.6 which-typed-array@1.1.24 es-value-fixtures@1.7.1",
    title: "remove neighbouring array items",
    report: "I call `this.remove()` on each function in `[f, g, 'text']` during `forEach`, and `g` is still there.",
    problem: "Removing an array item shifts the rest, so the walk skips the item after it.",
  },
  {
    buggy: "object-inspect@1.13.3",
    fixed: "object-inspect@1.13.4",
    source: "index.js",
    test: "test/values.js",
    needs:
      "error-cause@1.0.9 es-value-fixtures@1.7.1 for-each@0.3.5 functions-have-names@1.2.3 globalthis@1.0.4 " +
      "has-symbols@1.1.0 has-tostringtag@1.0.2 make-arrow-function@1.2.0 mock-property@1.1.2 semver@6.3.2 " +
      "string.prototype.repeat@1.0.0",
    title: "inspect a proxy that hides its string tag",
    report: "I get a TypeError for a Proxy whose `has` trap returns false and whose `Symbol.toStringTag` is Boolean.",
    problem: "An object that denies having a string tag but returns one is taken for a boxed value.",
  },
];

async function unpack(release) {
  const [downloads, dir] = [scratchDir(), scratchDir()];
  const { stdout } = await execa("npm", ["pack", "--silent", "--prefer-offline", release], { cwd: downloads });
  await execa("tar", ["xzf", join(downloads, stdout), "--strip-components=1"], { cwd: dir });
  return dir;
}

/** The release as a repository, with only the packages that its tests need, and no linter or coverage. */
function repository(dir, needs, config) {
  const manifest = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  manifest.dependencies = {};
  manifest.devDependencies = Object.fromEntries(
    `tape@5.12.0 ${needs}`
      .trim()
      .split(" ")
      .map((pin) => pin.split("@")),
  );
  const files = {
    "package.json": JSON.stringify(manifest, null, 2),
    ".gitignore": "node_modules/\n.loop/\n",
    "loop/config.yaml": JSON.stringify(config),
    "loop/setup.sh": "#!/bin/sh\nnpm install --ignore-scripts --no-package-lock --no-audit --prefer-offline\n",
    "loop/gate.sh": "#!/bin/sh\nnode_modules/.bin/tape 'test/*.js'\n",
    "loop/test.sh": '#!/bin/sh\nnode_modules/.bin/tape "$@"\n',
  };
  return gitRepo(files, dir);
}

testWith("claude").for(BUGS)("$buggy: $title", async (bug) => {
  const [older, newer] = await Promise.all([unpack(bug.buggy), unpack(bug.fixed)]);
  const read = (dir, path) => readFileSync(join(dir, path), "utf8");
  const apply = (path) => `git apply -p0 <<'END'\n${createPatch(path, read(older, path), read(newer, path))}END`;
  const runTest = `node ${bug.test} > /dev/null 2>&1 && echo passes || echo fails`;
  const model = await modelServer(
    milestoneScript([{ ...bug, addTest: apply(bug.test), runTest, fix: apply(bug.source) }]),
  );
  const github = await emulatedGitHub([{ title: `Please ${bug.title}`, body: bug.report }]);

  const { agent, env } = REAL_AGENTS.claude;
  const root = repository(older, bug.needs, { agent, tracker: github.settings });
  // Set-up installs with the developer's own registry and cache, though the home folder is a new one.
  const npm = { npm_config_userconfig: join(homedir(), ".npmrc"), npm_config_cache: join(homedir(), ".npm") };
  useLogin({ ...npm, ...env(model.url), ...github.env });
  for (const args of [["milestone", "one"], ["run"]]) {
    const { code, output } = await startLoop(args, root, process.env).done;
    expect(code, output).toBe(0);
  }

  expect(landed(root, "loop/one")).toEqual([`1 red-green ${bug.source} ${bug.test}`]);
  expect(git(root, "show", `loop/one:${bug.source}`)).toBe(read(newer, bug.source).trimEnd());
  const [, before, , after] = model.requests.findLast((request) => roleOf(request) === "build").results;
  expect([before, after]).toEqual([expect.stringMatching(/^fails/), expect.stringMatching(/^passes/)]);
  expect((await github.api("owner", "GET /issues/1")).labels).toMatchObject([{ name: "loop:queued" }]);
});
