import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signed } from "../../../src/trackers/conventions.ts";
import { openTracker } from "../../../src/trackers/open.ts";
import { emulatedGitHub } from "../../support/emulator.ts";
import { fakeGitHub } from "../../support/fake-github.ts";
import { useGitHubEnv } from "../../support/fake-github-env.ts";
import { scratchDir } from "../../support/scratch.ts";

async function start({ token = "token-maintainer", write = true, ...state }: any = {}) {
  const github = await fakeGitHub({ issues: [{}], ...state });
  useGitHubEnv({ GH_TOKEN: token });
  const root = scratchDir();
  const open = () => openTracker({ ...github.settings, write }, root);
  return { github, open, cache: join(root, ".loop/cache/github"), tracker: await open() };
}
const many = (length, fields = {}) => Array.from({ length }, () => ({ ...fields }));
const COMMENTS = "POST R/issues/:number/comments";

test("the ordinary paths work on the emulator", async () => {
  const github = await emulatedGitHub([
    { title: "By a maintainer", author: "maintainer" },
    ...many(101, { title: "A" }),
  ]);
  useGitHubEnv(github.env);
  const tracker = await openTracker(github.settings, scratchDir());
  await github.api("owner", "PATCH /issues/3", { state: "closed" });
  await github.api("reporter", "POST /pulls", { title: "B", body: "Fixes #2", head: "patch", base: "main" });
  expect(await tracker.listOpen()).toHaveLength(101);
  expect(await tracker.openPullRequests()).toEqual(new Map([[2, 103]]));
  expect((await tracker.createLabels()).map(({ created }) => created)).toEqual([true, true, true]);
  expect((await tracker.createLabels()).map(({ created }) => created)).toEqual([false, false, false]);
  await tracker.setLabel(2, "loop:queued");
  await tracker.setLabel(2, "loop:needs-info");
  await tracker.comment(2, "question", "Which version?");
  await tracker.comment(2, "question", "Which version?");
  await github.api("reporter", "POST /issues/2/comments", { body: "The latest" });
  // Not `edited`: the emulator reads its clock twice for a new comment, so the two times can differ.
  expect(await tracker.read(2)).toMatchObject({
    body: "",
    maintainer: false,
    labels: ["loop:needs-info"],
    comments: [{ own: true }, { own: false, author: "reporter", body: "The latest" }],
  });
  expect(await tracker.read(1)).toMatchObject({ maintainer: true });
});

test("5,000 issues cost 50 requests, keep no text, and cost nothing the next time", async () => {
  const { github, tracker, open, cache } = await start({ issues: many(5000, { body: "stranger's words" }) });
  github.requests.length = 0;
  const heads = await tracker.listOpen();
  expect(heads.map(({ number }) => number)).toEqual(many(5000).map((_, index) => index + 1));
  expect(github.requests).toHaveLength(50);
  const kept = readdirSync(cache).map((name) => readFileSync(join(cache, name), "utf8"));
  expect(JSON.stringify([heads, kept])).not.toContain("stranger");

  await tracker.listOpen();
  github.requests.length = 0;
  expect(await (await open()).listOpen()).toEqual(heads);
  expect(github.charged()).toEqual([]);
});

test("an issue that begins a new page is seen, though the page before is unchanged", async () => {
  const { github, tracker } = await start({ issues: many(100) });
  await tracker.listOpen();
  await tracker.listOpen();
  github.addIssue({});
  expect(await tracker.listOpen()).toHaveLength(101);
});

test("a page of only pull requests is not the end, and a damaged cache is only a miss", async () => {
  const { github, tracker, cache } = await start({ issues: [], pulls: many(120) });
  github.addIssue({ labels: ["Bug"], body: null, author: null });
  await tracker.listOpen();
  for (const name of readdirSync(cache)) writeFileSync(join(cache, name), '{"etag":');
  expect(await tracker.listOpen()).toMatchObject([{ number: 121, labels: ["bug"] }]);
  expect(await tracker.read(121)).toMatchObject({ body: "", author: "ghost", maintainer: false });
  expect(await tracker.read(1)).toBeUndefined();
});

test("edits show in the revision and on comments, and reading again is free", async () => {
  const { github, tracker } = await start({ issues: [{ comments: [{ body: "A", edited: true }, { body: "B" }] }] });
  const before = await tracker.read(1);
  expect(before.comments).toMatchObject([{ edited: true }, { edited: false }]);
  github.requests.length = 0;
  expect(await tracker.read(1)).toEqual(before);
  expect(github.charged()).toEqual([]);
  github.issues.get(1).body = "Something else";
  expect((await tracker.head(1)).revision).not.toBe(before.revision);
});

test("a long thread keeps its newest comments, and an old question still counts as asked", async () => {
  const asked = { author: "maintainer", body: signed("Which?", "question") };
  const { github, tracker } = await start({ issues: [{ comments: [asked, ...many(250), { body: "Last" }] }] });
  const issue = await tracker.read(1);
  expect([issue.comments.length, issue.omittedComments, issue.comments.at(-1).body]).toEqual([200, 52, "Last"]);
  await tracker.comment(1, "question", "Which?");
  expect(github.writes()).toEqual([]);
});

test.each([301, 404, 410])("an issue that answers %i is gone", async (status) => {
  const { github, tracker } = await start({ issues: [{}, {}] });
  github.route("GET R/issues/1", { status, headers: { location: `${github.url}/repos/owner/project/issues/2` } });
  expect(await tracker.read(1)).toBeUndefined();
  expect(await tracker.setLabel(1, "loop:queued")).toEqual({ kind: "draft", reason: "#1 was deleted or transferred" });
});

test("only write permission makes a maintainer, and an outage is not a no", async () => {
  const { github, tracker } = await start({ roles: { colleague: "write", member: "read" } });
  const answers = await Promise.all(["Owner", "colleague", "member", "reporter"].map(tracker.isMaintainer));
  expect(answers).toEqual([true, true, false, false]);
  github.once("GET R/collaborators/:login/permission", { status: 403 }, ...many(5, { status: 503 }));
  expect(await tracker.isMaintainer("colleague")).toBe(false);
  await expect(tracker.isMaintainer("colleague")).rejects.toMatchObject({ exitCode: 3 });
});

test("finds the issues that open pull requests close", async () => {
  const { github, tracker } = await start();
  const pulls = [
    {
      body: `Fixes #11, CLOSES: #12\nresolved Owner/Project#13, fix https://${new URL(github.url).host}/owner/project/issues/14`,
    },
    { title: "Fix GH-15", body: "See #21, prefixes #22, fixes other/project#23 <!-- Fixes #24 --> fixes #11" },
    { body: "Fixes #25", base: "release" },
    { body: "Fixes #26", state: "closed" },
    { body: null },
  ];
  pulls.forEach(github.addPull);
  expect(Object.fromEntries(await tracker.openPullRequests())).toEqual({ 11: 2, 12: 2, 13: 2, 14: 2, 15: 3 });
});

test("labelling leaves other labels alone and repeats nothing", async () => {
  const { github, tracker } = await start({ issues: [{ labels: ["bug", "Loop:Queued"] }] });
  await tracker.setLabel(1, "loop:needs-info");
  await tracker.setLabel(1, "loop:needs-info");
  expect(github.issues.get(1).labels).toEqual(["bug", "loop:needs-info"]);
  expect(github.writes()).toHaveLength(2);
});

test("a label that could not be removed is not reported as removed", async () => {
  const { github, tracker } = await start({ issues: [{ labels: ["loop:queued"] }] });
  github.route("DELETE R/issues/1/labels/:name", { status: 404 });
  expect(await tracker.setLabel(1, undefined)).toMatchObject({ kind: "draft" });
});

test.each([
  ["is lost on the way there", { status: 502 }],
  ["is stored but answers 502", async (_, store) => (await store()) && { status: 502 }],
  ["is stored but never answered", async (_, store) => (await store()) && { drop: true }],
  ["meets a secondary limit", { status: 403, headers: { "retry-after": "0" } }],
])("a comment that %s appears once", async (_, answer) => {
  const { github, tracker } = await start();
  github.once(COMMENTS, answer);
  const results = await Promise.all([1, 2].map(() => tracker.comment(1, "question", "Which?")));
  expect(results).toEqual([{ kind: "written" }, { kind: "written" }]);
  expect(github.issues.get(1).comments).toHaveLength(1);
});

test.each(["token-maintainer", "token-app"])("with %s, a stranger's copy of the marker is not ours", async (token) => {
  const { tracker } = await start({ token, issues: [{ comments: [{ body: signed("Which?", "question") }] }] });
  await tracker.comment(1, "question", "Which?");
  await tracker.comment(1, "question", "Which?");
  expect((await tracker.read(1)).comments.map(({ own }) => own)).toEqual([false, true]);
});

test.each([
  [{ write: false }, "tracker.write is false"],
  [{ token: "" }, "there is no token"],
  [{ token: "token-reporter" }, "reporter may not triage"],
  [{ repo: { archived: true } }, "is archived"],
  [{ issues: [{ locked: true }] }, "#1 is locked"],
])("with %j a question stays a draft", async (state, reason) => {
  const { github, tracker } = await start(state);
  expect(await tracker.comment(1, "key", "Which?")).toEqual({ kind: "draft", reason: expect.stringContaining(reason) });
  expect(await tracker.read(1)).toMatchObject({ number: 1 });
  expect(github.writes()).toEqual([]);
});

test("a token that cannot write, or an issue that moves, leaves a draft; a rate limit does not", async () => {
  const { github, tracker } = await start();
  github.once(
    COMMENTS,
    { status: 403, headers: { "x-accepted-github-permissions": "issues=write" } },
    { status: 301, headers: { location: `${github.url}/repos/owner/project/issues/1/comments` } },
    { status: 403, headers: { "retry-after": "3600" } },
  );
  expect((await tracker.comment(1, "key", "Which?")).reason).toContain("issues=write");
  expect((await tracker.comment(1, "key", "Which?")).reason).toContain("301");
  await expect(tracker.comment(1, "key", "Which?")).rejects.toMatchObject({ exitCode: 2 });
});

test("labels are created once, even when the answer is lost", async () => {
  const { github, tracker } = await start();
  github.labels.push({ name: "LOOP:QUEUED" });
  github.once("POST R/labels", async (_, store) => (await store()) && { status: 502 });
  expect((await tracker.createLabels()).map(({ created }) => created)).toEqual([false, true, true]);
  expect(github.labels).toHaveLength(3);
});
