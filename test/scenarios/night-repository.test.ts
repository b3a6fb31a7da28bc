import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { standing } from "../support/night.ts";
import { gateWith, project, startLoop } from "../support/project.ts";
import { testUnless } from "../support/sandbox.ts";
import { commitFiles, git, writeFiles } from "../support/scratch.ts";

const needs = (program) => testUnless(spawnSync(program, ["-?"]).error && `${program} is not installed`);
const HOOKS = ["pre-commit", "commit-msg", "post-commit", "post-checkout", "post-merge", "reference-transaction"];

test("N10: dirty work, hooks, autocrlf, spaces, accents and another locale make no difference", async () => {
  const repo = await project({
    folder: "mes projets/dépôt 日本",
    milestone: "été-1",
    env: { LANG: "tr_TR.UTF-8", LC_ALL: "de_DE.UTF-8", LANGUAGE: "fr", TZ: "Asia/Kathmandu" },
    agent: { build: ({ write }) => write("test/données du test.json", "{}\n") },
  });
  repo.git("config", "core.autocrlf", "true");
  for (const folder of ["loop", "src"]) rmSync(join(repo.dir, folder), { recursive: true });
  repo.git("checkout", "--", ".");
  expect(repo.read("loop/gate.sh")).toContain("\r\n");
  repo.write({ "src/double.js": "staged" });
  repo.git("add", "src/double.js");
  repo.write({ "src/m1.js": "unstaged", "untracked.js": "new" });
  const before = repo.git("status", "--porcelain", "--branch") + repo.git("diff", "HEAD");
  const hook = `#!/bin/sh\ntouch "${repo.top}/hooked"\nexit 1\n`;
  repo.write(Object.fromEntries(HOOKS.map((name) => [`.git/hooks/${name}`, hook])));

  expect((await repo.loop("run")).code).toBe(0);
  expect(existsSync(join(repo.top, "hooked"))).toBe(false);
  expect(repo.git("status", "--porcelain", "--branch") + repo.git("diff", "HEAD")).toBe(before);
  expect(repo.git("diff", "-z", "--name-only", "main", "loop/été-1")).toBe(
    "src/m1.js\0test/données du test.json\0test/m1.test.js\0",
  );
});

test("N10: a checked-out loop branch stops the run when dirty, moves when clean, and keeps a person's commit", async () => {
  const repo = await project({ agent: { review: ({ pause }) => pause() } });
  repo.git("switch", "-q", "loop/sweep-1");
  repo.write({ "README.md": "Mine.\n" });
  const stopped = await repo.loop("run");
  expect([stopped.code, stopped.stderr]).toEqual([4, expect.stringContaining("with uncommitted changes")]);
  expect(repo.logs("T1", "build")).toEqual([]);

  repo.git("stash", "-q");
  const job = repo.start("run", "--json");
  await repo.paused("T1");
  repo.git("stash", "pop", "-q");
  repo.git("commit", "-qam", "Reword the README");
  repo.write({ ".git/hooks/post-merge": `#!/bin/sh\ntouch "${repo.top}/hooked"\n` });
  repo.resume();
  expect(standing(await job.done)).toEqual(["T1 landed 0"]);
  expect(repo.commits().map((message) => message.split("\n")[0])).toEqual([
    "Reword the README",
    "fix: give 1 from m1 (#1)",
  ]);
  expect([repo.read("src/m1.js"), repo.git("status", "--porcelain")]).toEqual(["exports.value = () => 1;\n", ""]);
  expect(existsSync(join(repo.top, "hooked"))).toBe(false);
});

needs("ssh-keygen")("N10: no identity and a failing signer are named before any call; commits are signed", async () => {
  const repo = await project();
  const key = join(repo.top, "key");
  repo.git("config", "--remove-section", "user");
  repo.git("config", "user.useConfigOnly", "true");
  expect(await repo.loop("run")).toMatchObject({ code: 4, stderr: expect.stringContaining("git config user.name") });

  const signing = `[user]\nname = Mäintainer\nemail = m@example.test\nsigningKey = ${key}\n[gpg]\nformat = ssh\n[commit]\ngpgSign\n`;
  writeFiles(repo.home, { ".gitconfig": signing });
  expect(await repo.loop("run")).toMatchObject({ code: 4, stderr: expect.stringContaining("Could not sign") });
  expect(repo.logs("issue-1")).toEqual([]);

  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  writeFiles(repo.top, { signers: `m@example.test ${repo.read("../key.pub")}` });
  expect((await repo.loop("run")).code).toBe(0);
  const trust = `gpg.ssh.allowedSignersFile=${repo.top}/signers`;
  expect(repo.git("-c", trust, "log", "-1", "--format=%G? %an", "loop/sweep-1")).toBe("G Mäintainer");
});

test("N10: a linked worktree of a shallow SHA-256 clone works", async () => {
  const repo = await project({
    milestone: false,
    agent: { build: ({ sh }) => (sh("git log").status ? "no log" : null) },
  });
  const [clone, linked] = ["clone", "linked"].map((name) => join(repo.top, name));
  const identify = (dir) => ["name", "email"].map((key) => git(dir, "config", `user.${key}`, "maintainer"));
  rmSync(join(repo.dir, ".git"), { recursive: true });
  repo.git("init", "-q", "--object-format=sha256", "-b", "trunk");
  identify(repo.dir);
  for (const text of ["one", "two"]) commitFiles(repo.dir, { "README.md": text });
  git(repo.top, "clone", "-q", "--depth=1", `file://${repo.dir}`, clone);
  identify(clone);
  git(clone, "worktree", "add", "-q", "--detach", linked);
  cpSync(join(repo.dir, ".loop"), join(linked, ".loop"), { recursive: true });

  await startLoop(["milestone", "sweep-1"], linked, repo.env).done;
  expect(standing(await startLoop(["run", "--json"], join(linked, "src"), repo.env).done)).toEqual(["T1 landed 0"]);
  expect(git(clone, "rev-list", "trunk..loop/sweep-1")).toMatch(/^\w{64}$/);
});

needs("git-lfs")("N10: the gate sees the content of Git LFS files, and the commit keeps their pointers", async () => {
  const gate = gateWith("grep -q payload big.dat || exit 1");
  const repo = await project({ milestone: false, files: { "loop/gate.sh": gate } });
  repo.git("lfs", "install", "--local", "--skip-repo");
  commitFiles(repo.dir, { ".gitattributes": "*.dat filter=lfs -text\n", "big.dat": "payload\n" });
  await repo.loop("milestone", "sweep-1");
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0"]);
  expect(repo.git("show", "loop/sweep-1:big.dat")).toContain("oid sha256:");
});

test("setup.sh runs once, never on a candidate's code, and again for a manifest that a person approves", async () => {
  const setup = `#!/bin/sh
echo $(cat package.json src/m1.js src/m2.js) >>"$HOME/setups"
mkdir -p node_modules
if grep -q two package.json; then echo 'module.exports = 2' >node_modules/two.js; fi
`;
  const repo = await project({
    issues: 2,
    config: { limits: { attempts: 1 } },
    files: { "loop/setup.sh": setup, "package.json": "{}\n" },
    agent: {
      build({ issue, write, addTest, done }) {
        if (issue === 1) return;
        addTest();
        write("package.json", '{"dependencies":{"two":"1"}}\n');
        write("src/m2.js", 'exports.value = () => require("two");\n');
        return done();
      },
    },
  });
  const code = "exports.value = () => 0; exports.value = () => 0;";
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0", "T2 held 0"]);
  expect(repo.read("../home/setups")).toBe(`{} ${code}\n`);

  repo.edit(".loop/PLAN.md", (text) =>
    text.replace("State: held", "State: pending").replace(/- Fingerprint: (.*)/, "$&\n- Approved: $1"),
  );
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0", "T2 landed 0"]);
  expect(repo.read("../home/setups")).toBe(`{} ${code}\n{"dependencies":{"two":"1"}} ${code}\n`);
  expect(repo.logs("T2", "build")).toHaveLength(1);
});

test("N11: files as an editor saves them give the same run; a slip names its line and overwrites nothing", async () => {
  const repo = await project();
  await repo.loop("triage");
  await repo.loop("plan");
  const resave = (text) => `\ufeff${text.replaceAll("\n", " \n\n").replaceAll("\n", "\r\n")}`;
  repo.edit(
    ".loop/PLAN.md",
    (text) => `${text.replace("State: pending", "STATE: Pendng").replace("[ ]", "[X]")}\nMa note.\n`,
  );
  for (const name of ["PLAN", "TRIAGE", "PROGRESS"]) repo.edit(`.loop/${name}.md`, resave);
  repo.edit("loop/config.yaml", (text) => resave(text.replace("kind: files", "Kind: Files")));
  repo.edit("loop/gate.sh", resave);
  const edited = repo.read(".loop/PLAN.md");
  const line = edited.split("\n").findIndex((text) => text.includes("Pendng")) + 1;
  const refused = await repo.loop("run");
  expect([refused.code, refused.stderr]).toEqual([
    4,
    expect.stringMatching(`PLAN.md:${line}: .*Did you mean "pending"`),
  ]);
  expect(repo.read(".loop/PLAN.md")).toBe(edited);

  repo.edit(".loop/PLAN.md", (text) => text.replace("Pendng", "Pending"));
  expect(standing(await repo.loop("run", "--json"))).toEqual(["T1 landed 0"]);
  expect(repo.read(".loop/PLAN.md")).toMatch(/\[X\] value\(\) returns 1.*Ma note\./s);
});

test("N11: a gate that has been emptied is refused, because it would pass anything", async () => {
  const repo = await project({ milestone: false, files: { "loop/gate.sh": "#!/bin/sh\n\n# npm test\n" } });
  const { code, stderr } = await repo.loop("milestone", "sweep-1");
  expect([code, stderr]).toEqual([4, expect.stringContaining("loop/gate.sh:1: it has no command")]);
});
