import { expect, test } from "vitest";
import { probe } from "../../src/sandbox/probe.ts";
import { runProcess } from "../../src/sandbox/process.ts";
import { remedyFor } from "../../src/sandbox/remedies.ts";
import { scratchDir } from "../support/scratch.ts";
import { placesIn, rig, runnerEnv, webServer } from "./rig.ts";

const linuxTest = test.skipIf(process.platform !== "linux");
const withBwrap = (script) =>
  runnerEnv({ PATH: `${scratchDir({ bwrap: `#!/bin/sh\n${script}` })}:${process.env.PATH}` });

test("settings that break an invariant are refused", async () => {
  await expect(rig({ env: ["GH_TOKEN"] })).rejects.toThrow("sandbox.env passes GH_TOKEN");
});

linuxTest("without bubblewrap it says how to get it", async () => {
  const places = placesIn();
  runnerEnv({ PATH: places.root });
  await expect(rig({}, places)).rejects.toThrow(/bwrap is not on PATH.*apt install bubblewrap/s);
});

linuxTest.each([
  [
    "fails",
    "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
    /does not start: bwrap: No permissions/,
  ],
  ["runs nothing", "exit 0", /does not start/],
  [
    "contains nothing",
    'while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; shift 2; cd "$(dirname "$4")"; exec "$@"',
    /does not hold/,
  ],
])("a bubblewrap that %s is refused", async (_name, script, message) => {
  withBwrap(script);
  await expect(rig()).rejects.toThrow(message);
});

test("the probe notices every decoy that gets through", async () => {
  const run = (job) => {
    const { argv, env } = job.launch();
    return runProcess({ ...job, argv, cwd: job.workspace.dir, env: { ...process.env, ...env, HOME: scratchDir() } });
  };
  expect(await probe({ run } as any, scratchDir())).toEqual({
    kind: "leaks",
    leaks: expect.arrayContaining([
      "read a file outside its workspace",
      "wrote outside its workspace",
      "wrote to a read-only workspace",
      "saw a variable that was not passed in",
      "connected to a port of this machine",
    ]),
  });
});

test.each([
  [{ platform: "win32" }, "WSL 2"],
  [{ platform: "linux", container: true, restrictsNamespaces: true }, "--security-opt seccomp=unconfined"],
  [{ platform: "linux", restrictsNamespaces: true }, "apparmor_parser"],
  [{ platform: "linux" }, "max_user_namespaces"],
])("the remedy for %j", (machine, remedy) => {
  expect(remedyFor(machine as any)).toContain(remedy);
});

test("kind none still keeps the environment, the home folder and the key from a job", async () => {
  runnerEnv({ GH_TOKEN: "token-decoy", HOME: scratchDir({ ".npmrc": "home-decoy" }) });
  const [{ sh }, model] = [await rig({ kind: "none" }), await webServer()];
  const job = { role: "build", model: { upstream: model.url, endpoints: ["GET "], headers: { key: "key-decoy" } } };
  const { output } = await sh("curl -s $MODEL; env; cat ~/.npmrc", job);
  expect(output).toMatch(/^served/);
  expect(output).not.toContain("decoy");
  expect(model.requests[0].headers.key).toBe("key-decoy");
});
