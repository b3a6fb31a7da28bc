// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are GitHub's expressions
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { prepareRepairs } from "../../../src/guard/fix/prepare.ts";
import { repairWorkflows } from "../../../src/guard/fix/repair.ts";
import { CI, CURRENT, githubWithActions, guarded, linterTest } from "../guarded.ts";

const pins = new Map(["checkout", "cache"].map((name) => [`actions/${name}@v4`, { commit: CURRENT, name: "v4.10.0" }]));
const repair = (text, path = CI) => repairWorkflows(new Map([[path, text]]), pins);

const LOOSE = `# Our checks
on:
  pull_request:

# One job
jobs:
  test:
    runs-on:   ubuntu-latest # cheap
    steps:
    - uses: actions/checkout@v4
    -   uses: "actions/checkout@v4" # again
        with:
          sparse-checkout: |
            src

    - run: |
        echo uses: actions/cache@v4
`;
const TIGHT = `# Our checks
on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: \${{ github.workflow }}-\${{ github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}

# One job
jobs:
  test:
    runs-on:   ubuntu-latest # cheap
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@${CURRENT} # v4.10.0
      with:
        persist-credentials: false
    -   uses: "actions/checkout@${CURRENT}" # again # v4.10.0
        with:
          sparse-checkout: |
            src
          persist-credentials: false

    - run: |
        echo uses: actions/cache@v4
`;

test.each([
  ["as typed", (text) => text],
  ["from Windows", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["without a last newline", (text) => text.trimEnd()],
])("repairs a workflow %s, keeps its layout, and then has nothing to do", (_, saved) => {
  expect(repair(saved(LOOSE)).files.get(CI)).toBe(saved(TIGHT));
  expect(repair(saved(TIGHT))).toEqual({ files: new Map(), made: [], left: [] });
});

test.each([
  ["JSON", (value) => JSON.stringify(value)],
  ["flow style", (value) => stringify(value, { collectionStyle: "flow" })],
  ["four spaces", (value) => stringify(value, { indent: 4 })],
])("the same repairs are made in %s", (_, write) => {
  expect(parse(repair(write(parse(LOOSE))).files.get(CI))).toEqual(parse(TIGHT));
});

test("a step that is shared by an anchor is repaired once", () => {
  const text =
    "on: push\njobs:\n  a:\n    steps:\n      - &get\n        uses: actions/checkout@v4\n  b:\n    steps: [*get]\n";
  expect(parse(repair(text).files.get(CI)).jobs.b.steps).toEqual([
    { uses: `actions/checkout@${CURRENT}`, with: { "persist-credentials": false } },
  ]);
});

test.each([
  "run: git push",
  "run: npm run release",
  "uses: actions/labeler@v5",
  "run: gh pr view\n        env: { GH_TOKEN: '${{ github.token }}' }",
])("a job with %j keeps what it may need", (step) => {
  const job = (last) => `\n    runs-on: x\n    steps:\n      - uses: actions/checkout@v4\n      - ${last}`;
  const { files, left } = repair(
    `on: issues\njobs:\n  write:${job(step)}\n  read:${job("run: cargo build --release")}\n  call:\n    uses: ./a.yml\n`,
  );
  const { permissions, concurrency, jobs } = parse(files.get(CI));
  expect([permissions, concurrency, jobs.write.permissions, jobs.write.steps[0].with]).toEqual(
    Array(4).fill(undefined),
  );
  expect([jobs.read.permissions, jobs.call]).toEqual([{ contents: "read" }, { uses: "./a.yml" }]);
  expect(left.join("\n")).toContain("job write may need to write");
});

test("a composite action is only pinned", () => {
  const text = "runs:\n  using: composite\n  steps:\n    - uses: actions/cache/restore@v4\n";
  expect(repair(text, "action.yml").files.get("action.yml")).toBe(text.replace("v4", `${CURRENT} # v4.10.0`));
});

linterTest("the repairs use GitHub's tags, and leave the real linters nothing to find", async () => {
  const { site, first, scan, after } = await guarded({ [CI]: LOOSE }, await githubWithActions());
  expect(new Set(first.known.map(({ rule }) => rule))).toEqual(
    new Set(["artipacked", "excessive-permissions", "unpinned"]),
  );
  const { files } = await prepareRepairs(site, first.commit);
  expect(files.get(CI)).toBe(TIGHT);
  expect(await after(Object.fromEntries(files), "workflows")).toEqual([]);
  expect((await scan()).known).toEqual([]);
});
