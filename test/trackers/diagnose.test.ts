import { expect, test } from "vitest";
import { diagnoseTracker } from "../../src/trackers/diagnose.ts";
import { fakeGitHub } from "../support/fake-github.ts";
import { useGitHubEnv } from "../support/fake-github-env.ts";
import { scratchDir } from "../support/scratch.ts";

test.each([
  ["token-maintainer", {}, "ok", "maintainer, with the token from GH_TOKEN"],
  ["", {}, "warning", "Set GH_TOKEN"],
  ["token-reporter", {}, "warning", "stay drafts"],
  ["expired", {}, "failed", "The token from GH_TOKEN was refused"],
  ["token-maintainer", { has_issues: false }, "failed", "Turn them on"],
  ["token-maintainer", { name: null }, "failed", "/api/v3"],
])("with the token %j and %j the tracker is %s", async (token, repo, status, words) => {
  const github = await fakeGitHub({ repo });
  useGitHubEnv({ GH_TOKEN: token });
  const last = (await diagnoseTracker(github.settings, scratchDir())).at(-1);
  expect(last.status).toBe(status);
  expect(last.remedy + last.detail).toContain(words);
});

test("a bad issue file is named, with its remedy", async () => {
  const root = scratchDir({ ".loop/issues/crash.md": "" });
  expect(await diagnoseTracker({ kind: "files" }, root)).toMatchObject([
    {
      status: "failed",
      detail: ".loop/issues/crash.md has no issue number.",
      remedy: expect.stringMatching(/^Rename/),
    },
  ]);
});
