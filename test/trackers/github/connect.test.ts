import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answerCache } from "../../../src/trackers/github/cache.ts";
import { connectGitHub } from "../../../src/trackers/github/connect.ts";
import { tokenFor } from "../../../src/trackers/github/hosts.ts";
import { locate } from "../../../src/trackers/github/locate.ts";
import { fakeGitHub } from "../../support/fake-github.ts";
import { useGitHubEnv } from "../../support/fake-github-env.ts";
import { git, scratchDir } from "../../support/scratch.ts";

// Like the real one, it prefers a variable to its stored logins.
const GH = `#!/bin/sh
[ -n "$GH_TOKEN$GH_ENTERPRISE_TOKEN" ] && exec echo "$GH_TOKEN$GH_ENTERPRISE_TOKEN"
case "$3" in --hostname=github.com | --hostname=known.example.test) echo "stored\${3#--hostname}" ;; *) exit 1 ;; esac
`;

function checkout(remotes, env = {}) {
  const root = scratchDir({ "bin/gh": GH });
  useGitHubEnv({ PATH: `${root}/bin:${process.env.PATH}`, GIT_CONFIG_GLOBAL: "/dev/null", ...env });
  git(root, "init", "-q", "--template=");
  for (const [name, url] of Object.entries(remotes)) git(root, "remote", "add", name, url);
  return root;
}

test.each([
  ["https://github.com/o/r.js", "https://api.github.com"],
  ["https://user:password@GitHub.com/o/r.js.git/", "https://api.github.com"],
  ["git@github.com:o/r.js.git", "https://api.github.com"],
  ["ssh://git@ssh.github.com:443/o/r.js", "https://api.github.com"],
  ["corp@corp.ghe.com:o/r.js", "https://api.corp.ghe.com"],
  ["ssh://git@known.example.test:2222/o/r.js", "https://known.example.test/api/v3"],
  ["https://named.example.test:8443/o/r.js", "https://named.example.test:8443/api/v3"],
])("reads the remote %s", async (origin, apiUrl) => {
  const root = checkout({ origin }, { GH_HOST: "named.example.test:8443" });
  expect(await locate({}, root)).toMatchObject({ apiUrl, repo: { owner: "o", name: "r.js" } });
});

test("issues come from upstream and pushes go to the fork, after rewrites", async () => {
  const root = checkout({ another: "hub:another/r", origin: "hub:me/r", upstream: "hub:project/r" });
  git(root, "config", "url.git@github.com:.insteadOf", "hub:");
  expect(await locate({}, root)).toMatchObject({ repo: { owner: "project" }, push: { repo: { owner: "me" } } });
  git(root, "config", "remote.pushDefault", "another");
  expect((await locate({}, root)).push).toEqual({ remote: "another", repo: { owner: "another", name: "r" } });
});

test("an unknown host is not guessed at, and its password is not printed", async () => {
  const root = checkout({ origin: "https://user:password@forge.example.test/o/r" }, { GH_ENTERPRISE_TOKEN: "server" });
  for (const settings of [{}, { repo: "o/r" }]) {
    const { message } = await locate(settings, root).catch((error) => error);
    expect(message).toContain("tracker.apiUrl: https://forge.example.test/api/v3");
    expect(message).not.toContain("password");
  }
  expect(await locate({ repo: "o/r" }, checkout({ origin: "git@alias:o/r" }))).toMatchObject({ host: "github.com" });
  await expect(locate({}, checkout({ origin: "/srv/o/r.git" }))).rejects.toThrow("no GitHub remote");
});

test.each([
  ["https://api.github.com", { GH_TOKEN: "first\n", GITHUB_TOKEN: "second" }, "first"],
  ["https://api.github.com", { GH_ENTERPRISE_TOKEN: "server" }, "stored=github.com"],
  ["https://api.corp.ghe.com", { GITHUB_TOKEN: "second" }, "second"],
  ["https://known.example.test/api/v3", { GH_TOKEN: "public" }, "stored=known.example.test"],
  ["https://api.github.com.example.test", { GH_TOKEN: "public" }, undefined],
  ["https://127.0.0.1.example.test", { GH_TOKEN: "public" }, undefined],
  ["https://other.example.test/api/v3", { GH_TOKEN: "public", GITHUB_ENTERPRISE_TOKEN: "server" }, "server"],
  ["http://127.0.0.1:1", { GITHUB_TOKEN: "second" }, "second"],
  ["http://localhost:1", {}, undefined],
])("the token for %s with %j is %s", async (apiUrl, env, token) => {
  useGitHubEnv({ PATH: `${scratchDir({ gh: GH })}:${process.env.PATH}`, ...env });
  expect((await tokenFor(apiUrl))?.value).toBe(token);
});

test("a token is not sent unencrypted, and a mangled one is not printed", async () => {
  useGitHubEnv({ GH_TOKEN: "one\ntwo" });
  await expect(tokenFor("http://other.example.test")).rejects.toThrow("Use https");
  await expect(tokenFor("https://api.github.com")).rejects.toThrow(
    /^The token from GH_TOKEN has a space, a line break/,
  );
});

test("a clone of a fork finds its parent, through a rename", async () => {
  const server = await fakeGitHub();
  const parent = { name: "old", owner: { login: "owner" } };
  server.route("GET /repos/me/fork", { body: { ...server.repo, name: "fork", has_issues: false, parent } });
  server.route("GET /repos/owner/old", { status: 301, headers: { location: `${server.url}/repos/owner/project` } });
  const root = checkout({ origin: "git@github.com:me/fork" }, server.env);
  expect(await connectGitHub({ apiUrl: `${server.url}/` }, root)).toMatchObject({
    repo: { owner: "owner", name: "project" },
    push: { remote: "origin", owner: "me", name: "fork" },
    secrets: ["token-maintainer"],
  });
  expect(server.requests[0].headers).toMatchObject({
    authorization: "Bearer token-maintainer",
    accept: "application/vnd.github+json",
    "user-agent": "maintainer-loop",
    "x-github-api-version": "2022-11-28",
  });
  expect(git(root, "status", "--porcelain")).not.toContain(".loop");
});

test("neither a Link nor a redirect leads to another server", async () => {
  const [server, other] = [await fakeGitHub(), await fakeGitHub()];
  server.route("GET /linked", { body: [], headers: { link: `<${other.url}/user>; rel="next"` } });
  server.route("GET /moved", { status: 302, headers: { location: `${other.url}/user` } });
  const github = await connectGitHub(server.settings, checkout({}, server.env));
  await expect(github.paginate("GET /linked")).rejects.toThrow("pointed to another server");
  await expect(github.request("GET /moved")).rejects.toThrow("pointed to another server");
  expect(other.requests).toEqual([]);
});

test("the cache stays within its bounds, and keeps what is in use", () => {
  const root = scratchDir();
  const cache = answerCache(root);
  cache.set("used", { etag: "a", value: 1 });
  for (let index = 0; index < 1300; index++) {
    cache.set(`key ${index}`, { etag: "b", value: index });
    if (index % 100 === 0) cache.get("used");
  }
  expect(readdirSync(join(root, ".loop/cache/github")).length).toBeLessThanOrEqual(1001);
  expect(cache.get("used")).toEqual({ etag: "a", value: 1 });
});
