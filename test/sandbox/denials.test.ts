import { expect, test } from "vitest";
import { explainDenials } from "../../src/sandbox/denials.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { scratchDir } from "../support/scratch.ts";
import { placesIn, rig, runnerEnv, settingsOf } from "./rig.ts";

const explain = (output, settings = {}, refusedHosts: string[] = []) =>
  explainDenials(output, { kind: "exited", code: 1, refusedHosts }, settingsOf(settings), placesIn());

test.each([
  ["Error: getaddrinfo EAI_AGAIN api.example.test", "reach api.example.test. Add it to sandbox.gate.allowHosts"],
  ["curl: (6) Could not resolve host: api.example.test", "reach api.example.test."],
  [
    "dial tcp: lookup api.example.test on [::1]:53: read udp [::1]:40112->[::1]:53: connection refused",
    "api.example.test",
  ],
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", "add 5432 to sandbox.gate.ports"],
  ['connection to server at "localhost" (::1), port 5432 failed: Connection refused', "add 5432 to"],
  ["curl: (7) Failed to connect to localhost port 6379 after 0 ms", "add 6379 to"],
  ["KeyError: 'DATABASE_URL'", "DATABASE_URL, which is set outside the sandbox. Add it to sandbox.env"],
  ["gate.sh: line 2: GH_TOKEN: unbound variable", "the tracker token, which no job may have"],
])("explains %s", (output, advice) => {
  runnerEnv({ DATABASE_URL: "value", GH_TOKEN: "value" });
  expect(explain(output)).toEqual([expect.stringContaining(advice)]);
});

test("names what the proxy refused, and a program that goes around the proxy", () => {
  expect(explain("", {}, ["example.test:8443"])).toEqual([expect.stringContaining("reach example.test:8443.")]);
  const settings = { gate: { allowHosts: ["example.test"] } };
  expect(explain("getaddrinfo ENOTFOUND example.test", settings)).toEqual([expect.stringContaining("HTTPS_PROXY")]);
});

test("names a toolchain's hidden settings file, until sandbox.read shows it", () => {
  const maven = scratchDir({ "bin/m2.conf": "", "conf/settings.xml": "<settings/>" });
  runnerEnv({ PATH: `${maven}/bin:${process.env.PATH}` });
  const path = `${maven}/conf/settings.xml`;
  const output = `[FATAL] Non-readable settings ${path}: ${path} (Operation not permitted)`;
  expect(explain(output)).toEqual([
    `It could not read ${path}, which is hidden because it can hold a password. If it holds none, add it to sandbox.read.`,
  ]);
  expect(explain(output, { read: [path] })).toEqual([]);
});

test("says nothing about an ordinary failure, a huge output, or a run without a sandbox", () => {
  const output = `expected 1, see https://example.test\n/usr/bin/env: x: not found\nENOENT '/no/such/file'\nNEVER_SET is missing`;
  expect(explain(output)).toEqual([]);
  expect(explain(`not found ENOTFOUND ${"'/a.".repeat(2e6)}`)).toEqual([]);
  expect(explain("ECONNREFUSED 127.0.0.1:5432", { kind: "none" })).toEqual([]);
});

sandboxTest("names the files that a real gate could not read, and following the advice works", async () => {
  const home = scratchDir({ ".toolrc": "rc ", ".ssh/id": "", "test data/set": "data" });
  runnerEnv({ HOME: home });
  const script = `cat ~/.toolrc "${home}/test data/set" ${home}/.ssh/id`;
  const { sh, places } = await rig();
  const end = await sh(script);
  expect(explainDenials(end.output, end, settingsOf(), places).filter((line) => !line.includes("test data"))).toEqual([
    `It could not read ${home}/.toolrc, which exists outside the sandbox. Add it to sandbox.read.`,
    `It could not read ${home}/.ssh/id, which no setting can show to it.`,
  ]);
  const allowed = await rig({ read: [`${home}/.toolrc`, `${home}/test data/set`] });
  expect((await allowed.sh(`exec 2>&-; ${script}`)).output).toBe("rc data");
});
