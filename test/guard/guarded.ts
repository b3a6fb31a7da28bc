import which from "which";
import { configSchema } from "../../src/config/schema.ts";
import { openRepo } from "../../src/git/repo.ts";
import { scanRepository } from "../../src/guard/scan.ts";
import { openSite } from "../../src/guard/site.ts";
import { fakeGitHub } from "../support/fake-github.ts";
import { useGitHubEnv } from "../support/fake-github-env.ts";
import { testUnless } from "../support/sandbox.ts";
import { commitFiles, gitRepo } from "../support/scratch.ts";

export const CI = ".github/workflows/ci.yml";
export const [OLD, CURRENT, NEXT] = ["a", "b", "c"].map((digit) => digit.repeat(40));
export const TOKEN = `${"gh"}p_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;

const missing = ["zizmor", "actionlint"].find((name) => !which.sync(name, { nothrow: true }));
export const linterTest = testUnless(missing && `${missing} is not on PATH`);

/** A workflow in which no check finds anything, with these steps added. */
export const workflow = (...steps) => `on: pull_request
permissions: {}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
${[...steps, "run: npm test"].map((step) => `      - ${step}\n`).join("")}`;

/** The fake server, where every action has the same versions. */
export async function githubWithActions() {
  const github = await fakeGitHub();
  const tags = {
    "v3.6.0": OLD,
    v3: OLD,
    v4: CURRENT,
    "v4.10.0": CURRENT,
    "v4.9.0": "d".repeat(40),
    "v5.0.0-rc.1": NEXT,
  };
  github.route("GET /repos/actions/:name/tags", () => ({
    list: Object.entries(tags).map(([name, sha]) => ({ name, commit: { sha } })),
  }));
  github.route(
    "GET /repos/actions/:name/commits/tags/:tag",
    ({ params }) => tags[params.tag] && { body: { sha: tags[params.tag] } },
  );
  return Object.assign(github, { tags });
}

/** A repository whose baseline has been taken. */
export async function guarded(files = {}, github = undefined) {
  useGitHubEnv(github?.env);
  const root = gitRepo({ "README.md": "Hello\n", ".gitignore": ".loop/\n", ...files });
  const site = openSite(await openRepo(root), configSchema.parse({ tracker: github?.settings ?? { kind: "files" } }));
  const scan = (options = {}) => scanRepository(site, options);
  return {
    root,
    site,
    scan,
    first: await scan(),
    /** Commits, scans, and gives the waiting findings of one class. */
    after: async (changes, wanted) => {
      commitFiles(root, changes);
      return (await scan()).findings.filter((finding) => finding.class === wanted);
    },
  };
}

export const statusOf = (scan, name) => scan.checks.find((check) => check.name === name).status;
