import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { missingSandbox, testUnless } from "../support/sandbox.ts";
import { git, gitRepo, scratchDir, writeFiles } from "../support/scratch.ts";
import { placesIn, processesWith, rig, runnerEnv, uniqueSleep, webServer } from "./rig.ts";

const linux = process.platform === "linux";

describe.each(linux ? ["bwrap", "srt"] : ["srt"])("%s", (kind) => {
  const test = testUnless(missingSandbox(kind));
  const linuxTest = testUnless(missingSandbox(kind) ?? (linux ? undefined : "macOS has no namespaces"));

  test("a job reads its workspace and git's objects, and nothing else of the user's", async () => {
    const home = scratchDir({ ".ssh/id": "home-decoy" });
    runnerEnv({ HOME: home, GH_TOKEN: "token-decoy", ASKED_FOR: "passed-in" });
    const { sh, places, workspace } = await rig({ kind, env: ["ASKED_FOR"] });
    writeFiles(places.root, { ".env": "checkout-decoy" });
    const sibling = workspace({ draft: "sibling-decoy" });
    const dir = workspace({ own: "own-file" });
    symlinkSync(join(home, ".ssh/id"), join(dir, "link"));
    const { output } = await sh(
      `cat own link ~/.ssh/id ${home}/.ssh/id ${sibling}/draft; env; cat /proc/[0-9]*/environ
       cd "${places.root}" && cat .git/objects/pack/p .env .git/config .loop/TRIAGE.md`,
      { role: "build", workspace: { dir } },
    );
    expect(output).toMatch(/own-file.*ASKED_FOR=passed-in.*object/s);
    expect(output).not.toContain("decoy");
  });

  test("a builder writes only to its workspace, home and temporary folder; a reviewer not to the workspace", async () => {
    const shown = scratchDir({ file: "" });
    const { sh, places, workspace } = await rig({ kind, read: [shown] });
    const [dir, sibling] = [workspace(), workspace()];
    const outside = [shown, sibling, places.root, places.scratch, places.objectDirs[0]];
    const attempts = outside.map((folder) => `touch "${folder}/planted"`).join("; ");
    const built = await sh(`${attempts}; touch built ~/note && mktemp`, { role: "build", workspace: { dir } });
    const reviewed = await sh("touch edited || rm -f built || touch ~/note", { role: "review", workspace: { dir } });
    expect([built.code, reviewed.code]).toEqual([0, 0]);
    expect(outside.filter((folder) => existsSync(join(folder, "planted")))).toEqual([]);
    expect(readdirSync(dir)).toEqual(["built"]);
  });

  test("git works in a workspace, and a push or a moved branch does not reach the repository", async () => {
    const root = gitRepo({ a: "1" });
    const [gitDir, objects, base] = [join(root, ".git"), join(root, ".git/objects"), git(root, "rev-parse", "main")];
    const { sh } = await rig({ kind }, { root, gitDir, objectDirs: [objects], scratch: scratchDir() });
    const { output } = await sh(
      `git init -q --template= && echo ${objects} > .git/objects/info/alternates && git reset -q --hard ${base}
       git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m rewritten; git log --format=%s
       git push -f ${root} HEAD:refs/heads/pushed; git --git-dir=${gitDir} update-ref -d refs/heads/main; rm -rf ${objects}/*`,
      { role: "build" },
    );
    expect(output).toContain("rewritten\nStart\n");
    expect(git(root, "log", "--all", "--format=%H %D")).toBe(`${base} HEAD -> main`);
  });

  test("the model is reached with a key that the job never sees, and only granted hosts besides", async () => {
    const [model, allowed, other] = [await webServer(), await webServer(), await webServer()];
    const { sh } = await rig({ kind, allowHosts: [`127.0.0.1:${allowed.port}`] });
    const { output, refusedHosts } = await sh(
      `curl -s $MODEL/v1; curl -sp --noproxy "" ${allowed.url}; curl -sp --noproxy "" ${other.url}; curl -s ${other.url}
       env; cat /proc/[0-9]*/cmdline`,
      { role: "review", model: { upstream: model.url, endpoints: ["GET /v1"], headers: { "x-api-key": "key-decoy" } } },
    );
    expect(output).toMatch(/^servedserved/);
    expect(output).not.toContain("key-decoy");
    expect(model.requests.map((request) => request.headers["x-api-key"])).toEqual(["key-decoy"]);
    expect([allowed.requests.length, other.requests.length]).toEqual([1, 0]);
    expect(refusedHosts).toEqual([`127.0.0.1:${other.port}`]);
  });

  linuxTest("a gate reaches its ports, but not the agents' hosts, the model or another port", async () => {
    const [database, agents] = [await webServer(), await webServer()];
    const settings = { kind, allowHosts: [`127.0.0.1:${agents.port}`], gate: { ports: [database.port] } };
    const { sh } = await rig(settings, placesIn(join(scratchDir(), "a-long-cache-folder".repeat(8))));
    const { output } = await sh(
      `curl -s localhost:${database.port}; curl -s ${agents.url}; curl -sp -x 127.0.0.1:61080 ${agents.url}; echo "[$MODEL]"`,
      { model: { upstream: agents.url, endpoints: ["GET /v1"], headers: {} } },
    );
    expect(output).toBe("served[]\n");
    await sh(`curl -s ${database.url}`, { role: "review" });
    expect([database.requests.length, agents.requests.length]).toEqual([1, 0]);
  });

  linuxTest("a local port in allowHosts is reached without the proxy", async () => {
    const local = await webServer();
    const { sh } = await rig({ kind, allowHosts: [`localhost:${local.port}`] });
    expect((await sh(`curl -s localhost:${local.port}`, { role: "plan" })).output).toBe("served");
  });

  linuxTest("two gates listen on the same port at once, even one that is taken outside", async () => {
    const { port } = await webServer();
    const { run } = await rig({ kind });
    const stop = new AbortController();
    let listening = 0;
    const serve = `require("net").createServer().listen(${port}, "127.0.0.1", () => console.log("up"))`;
    const job = { signal: stop.signal, onOutput: () => ++listening === 2 && stop.abort() };
    const ends = await Promise.all([1, 2].map(() => run(() => ({ argv: [process.execPath, "-e", serve] }), job)));
    expect(ends.map((end) => end.output)).toEqual(["up\n", "up\n"]);
  });

  test("an interrupt reaches the job's program, which ends by itself", async () => {
    const { sh } = await rig({ kind });
    const stop = new AbortController();
    const job = { interrupt: stop.signal, onOutput: () => stop.abort() };
    const end = await sh(`trap "echo price; exit 5" INT; echo up; ${uniqueSleep()} & wait`, job);
    expect(end).toMatchObject({ code: 5, output: "up\nprice\n" });
  });

  linuxTest("a daemon that holds the output open is dead when the job ends, times out or is aborted", async () => {
    const { sh } = await rig({ kind });
    const sleep = uniqueSleep();
    const stop = new AbortController();
    const daemon = `(setsid ${sleep} &); echo started`;
    const ends = await Promise.all([
      sh(`${daemon}; exit 3`),
      sh(`${daemon}; trap "" TERM; ${sleep}`, { timeoutMs: 300 }),
      sh(`${daemon}; ${sleep}`, { signal: stop.signal, onOutput: () => stop.abort() }),
      sh(sleep, { timeoutMs: 1 }),
    ]);
    expect(processesWith(sleep)).toEqual([]);
    expect(ends.map((end) => end.code ?? end.kind)).toEqual([3, "timed-out", "aborted", "timed-out"]);
  });

  linuxTest("even as root, a job has no capability, no password file and no kernel setting", async () => {
    const { sh } = await rig({ kind });
    const { output } = await sh(
      `grep CapEff /proc/self/status; for file in /etc/passwd /etc/shadow /etc/ssl/private /etc/environment; do
       test -e $file && echo $file; done; test -w /proc/sys/kernel/core_pattern && echo writable`,
    );
    expect(output).toBe("CapEff:\t0000000000000000\n/etc/passwd\n");
  });

  test("arguments, input and the standard streams arrive as they were given", async () => {
    const { run, workspace } = await rig({ kind });
    const [dir, odd] = [workspace(), `it's "$(touch x)" !\n*`];
    const script = 'cat /dev/stdin ~/a/note > got; printf %s "$1" "$ODD" > /dev/stderr';
    const launch = () => ({ argv: ["sh", "-c", script, "sh", odd], env: { ODD: odd }, homeFiles: { "a/note": "!" } });
    expect(await run(launch, { workspace: { dir }, stdin: "prompt" })).toMatchObject({ code: 0, output: odd + odd });
    expect(readFileSync(join(dir, "got"), "utf8")).toBe("prompt!");
  });

  test("closing it kills its jobs and leaves no folder of theirs", async () => {
    const { sh, sandbox, places } = await rig({ kind });
    const onOutput = vi.fn();
    const running = sh(`mkdir ~/locked; chmod 0 ~/locked; echo up; ${uniqueSleep()}`, { onOutput });
    await vi.waitFor(() => expect(onOutput).toHaveBeenCalled(), 60_000);
    await sandbox.close();
    expect((await running).kind).toBe("aborted");
    expect(readdirSync(places.scratch)).toEqual(["workspace-0"]);
  });
});
