import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AUTHORITY } from "../../src/config/authority.ts";
import { findGrants } from "../../src/sandbox/grants.ts";
import { authorityViolations } from "../../src/sandbox/invariants.ts";
import { scratchDir } from "../support/scratch.ts";
import { placesIn, runnerEnv, settingsOf } from "./rig.ts";

function violations(settings) {
  runnerEnv({ HOME: scratchDir(), GH_TOKEN: "tracker-decoy", ALIAS: "Bearer tracker-decoy" });
  const places = placesIn();
  symlinkSync(".loop", join(places.root, "innocent"));
  return authorityViolations(settingsOf(settings), places);
}

test.each([
  [{ read: ["."] }, ".loop/"],
  [{ read: ["src/../.loop/quarantine"] }, ".loop/"],
  [{ read: ["innocent/logs"] }, ".loop/"],
  [{ read: [".git/config"] }, ".git folder"],
  [{ read: ["~"] }, "home folder"],
  [{ read: ["/"] }, "home folder"],
  [{ read: ["../cache"] }, "scratch folder"],
  [{ read: ["~/.config"] }, "~/.config/gh"],
  [{ read: ["~/.ssh/id"] }, "~/.ssh"],
  [{ read: ["/proc"] }, "other processes"],
  [{ env: ["GITHUB_TOKEN"] }, "GITHUB_TOKEN, the tracker token"],
  [{ env: ["ALIAS"] }, "holds the tracker token (GH_TOKEN)"],
  [{ env: ["KEY=value"] }, '"KEY=…", which is not a variable'],
  [{ allowHosts: ["https://example.test"] }, "sandbox.allowHosts has"],
  [{ gate: { allowHosts: ["*"] } }, "sandbox.gate.allowHosts has"],
])("refuses %j", (settings, reason) => {
  expect(violations(settings)).toEqual([expect.stringContaining(reason)]);
});

test("accepts the defaults, honest grants, and anything without a sandbox", () => {
  expect(violations({})).toEqual([]);
  const read = ["fixtures", ".github", ".loops", "~/.config/tool", "/opt/sdk"];
  expect(violations({ read, env: ["DATABASE_URL"], allowHosts: ["*.example.test:8443"] })).toEqual([]);
  expect(violations({ kind: "none", read: ["/"], env: ["GH_TOKEN"] })).toEqual([]);
});

test("refuses a reviewer that can write", () => {
  AUTHORITY.review.workspace = "write";
  onTestFinished(() => {
    AUTHORITY.review.workspace = "read";
  });
  expect(violations({})).toEqual([expect.stringContaining("review role can write")]);
});

test("each role gets only its part of the network", () => {
  const settings = settingsOf({ allowHosts: ["agents.test"], gate: { allowHosts: ["tests.test"], ports: [5432] } });
  const of = findGrants(settings, placesIn());
  expect(of("triage")).toMatchObject({ workspace: "read", model: true, hosts: ["agents.test"], ports: [] });
  expect(of("build")).toMatchObject({ workspace: "write", hosts: ["agents.test", "tests.test"], ports: [5432] });
  expect(of("gate")).toMatchObject({ workspace: "write", model: false, hosts: ["tests.test"], ports: [5432] });
});
