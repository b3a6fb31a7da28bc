import { join } from "node:path";
import { fakeGitHub } from "./fake-github.ts";
import { project } from "./project.ts";
import { commitFiles, git, writeFiles } from "./scratch.ts";

/** A bare repository beside the project, as a remote that has its `main`. */
export function addRemote(repo, name = "origin", folder = `${name}.git`) {
  const dir = join(repo.top, folder);
  git(repo.top, "init", "-q", "--bare", "--template=", "-b", "main", dir);
  repo.git("remote", "add", name, dir);
  repo.git("push", "-q", name, "main");
  const run = (...args) => git(dir, "-c", "user.name=Forge", "-c", "user.email=forge@example.test", ...args);
  return { dir, git: run, refs: () => run("for-each-ref", "--format=%(refname)").split("\n") };
}

/** A project whose issues are on the fake server, and whose `origin` is a local bare repository. */
export async function projectOnGitHub({ issues = 1, config = {}, env = {}, ...options }: any = {}) {
  const github = await fakeGitHub({ issues: Array.from({ length: issues }, () => ({ body: "It gives 0." })) });
  const tracker = { ...github.settings, ...config.tracker };
  const repo = await project({ issues, ...options, config: { ...config, tracker }, env: { ...github.env, ...env } });
  const origin = addRemote(repo);
  // As on GitHub, an open pull request follows its branch.
  github.route("GET R/pulls", (_, next) => {
    for (const { pull, state } of github.issues.values()) {
      const sha =
        pull &&
        state === "open" &&
        origin.git("for-each-ref", "--format=%(objectname)", `refs/heads/${pull.head.split(":")[1]}`);
      if (sha) pull.sha = sha;
    }
    return next();
  });
  return { repo, github, origin, pulls: () => [...github.issues.values()].filter(({ pull }) => pull) };
}

/** Makes GitHub say that a pull request with these commits of `dir` was merged. */
export function mergePull(github, ids, dir, base = "main") {
  const merged = { number: 900 + ids.length, state: "closed", merged_at: "2026-01-01T00:00:00Z" };
  const pull = { ...merged, html_url: "", title: "", head: { sha: ids.at(-1) }, base: { ref: base } };
  const list = ids.map((sha) => ({ sha, commit: { message: git(dir, "log", "-1", "--format=%B", sha) } }));
  github.route("GET R/pulls", ({ query }) => query.head && { list: [pull] });
  github.route(`GET R/pulls/${pull.number}/commits`, { list });
}

/** Commits to a branch as a person would, and goes back to `main`. */
export function commitOn(repo, branch, files, message = "Change") {
  repo.git("switch", "-q", branch);
  const id = commitFiles(repo.dir, files, message);
  repo.git("switch", "-q", "main");
  return id;
}

/** Stands in for ssh, so that a remote such as `git@forge:owner/name.git` is a folder beside the project. */
export function localSsh(repo) {
  writeFiles(repo.top, {
    ssh: `#!/bin/sh\ncd "$(dirname "$0")"\nfor last; do :; done\nexec sh -c "git \${last#git-}"\n`,
  });
  repo.git("config", "core.sshCommand", `'${join(repo.top, "ssh")}'`);
  repo.git("config", "ssh.variant", "simple");
}
