import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { bwrapBackend } from "../../src/sandbox/bwrap.ts";
import { sandboxOver } from "../../src/sandbox/jobs.ts";
import { findProgram } from "../../src/sandbox/paths.ts";
import { missingSandbox, sandboxTest, testUnless } from "../support/sandbox.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { driver, placesIn, rig, settingsOf } from "./rig.ts";

const listing = (dir) => readdirSync(dir, { recursive: true }).sort();

function withoutOverlays() {
  const places = placesIn();
  return driver(sandboxOver(bwrapBackend(findProgram("bwrap")!, false), settingsOf(), places), places);
}

const ways = [
  ["bwrap", "bwrap", () => rig({ kind: "bwrap" })],
  ["bwrap without overlays", "bwrap", withoutOverlays],
  ["srt", "srt", () => rig({ kind: "srt" })],
  ["none", "none", () => rig({ kind: "none" })],
] as const;

describe.each(ways)("%s", (_name, kind, open) => {
  const test = testUnless(missingSandbox(kind));

  test("a job's changes to lent files reach neither the loan, the workspace nor the next job", async () => {
    const { sh, workspace } = await open();
    const root = scratchDir({ "node_modules/lib/index.js": "lib ", "a,b:c/deps/x": "odd ", "generated.js": "made " });
    const lent = {
      dir: workspace({ "a,b:c/own": "" }),
      loan: { root, paths: ["node_modules/", "a,b:c/deps", "generated.js"] },
    };
    const script = `cat node_modules/lib/index.js a,b:c/deps/x generated.js
      echo edited | tee node_modules/lib/index.js generated.js > fix.js`;
    for (const role of ["build", "gate"])
      expect((await sh(script, { role, workspace: lent })).output).toBe("lib odd made ");
    expect(listing(lent.dir)).toEqual(["a,b:c", "a,b:c/own", "fix.js"]);
  });

  test("links, scripts and editable installs lead to the candidate's code", async () => {
    const { sh, workspace } = await open();
    const root = scratchDir();
    writeFiles(root, {
      ".venv/bin/tool": `#!/bin/sh\ncat ${root}/src/code`,
      ".venv/lib/project.pth": `${root}/src`,
      ".venv/lib/__editable___project_finder.py": `${root}/src`,
      "node_modules/.bin/shim": `#!/bin/sh\ncat ${root}/src/code`,
    });
    symlinkSync(join(root, "src"), join(root, "node_modules/absolute"));
    symlinkSync("../src", join(root, "node_modules/relative"));
    const lent = { dir: workspace({ "src/code": "new " }), loan: { root, paths: [".venv", "node_modules"] } };
    const { output } = await sh(
      `.venv/bin/tool; node_modules/.bin/shim; cat node_modules/*/code $(cat .venv/lib/*.pth)/code $(cat .venv/lib/*.py)/code`,
      { workspace: lent },
    );
    expect(output).toBe("new ".repeat(6));
  });

  test("the candidate's own paths win, and its links lead no lending or clearing outside", async () => {
    const { sh, workspace } = await open();
    const root = scratchDir({
      "out/both": "lent ",
      "out/extra": "extra",
      "linked/deps/x": "",
      "swapped/deps/x": "",
      dep: "",
    });
    const [dir, outside] = [workspace({ "out/both": "tracked " }), scratchDir({ "deps/precious": "" })];
    for (const name of ["linked", "dep"]) symlinkSync(outside, join(dir, name));
    mkdirSync(join(dir, "swapped"));
    const loan = { root, paths: ["out", "linked/deps", "swapped/deps", "dep", "gone"] };
    const { output } = await sh(`cat out/*; mv swapped moved && ln -s ${outside} swapped`, {
      workspace: { dir, loan },
    });
    expect(output).toBe("tracked extra");
    expect(listing(outside)).toEqual(["deps", "deps/precious"]);
    expect(listing(join(dir, "out"))).toEqual(["both"]);
  });
});

sandboxTest("discardWrites leaves the workspace as it was", async ({ skip }) => {
  const { sh, workspace, sandbox } = await rig();
  skip(!sandbox.overlays, "this sandbox has no overlays");
  const loan = { root: scratchDir({ "out/both": "lent ", "out/extra": "extra " }), paths: ["out"] };
  const dir = workspace({ "out/both": "tracked " });
  const { output } = await sh("cat out/*; rm -r out && touch new && ls", {
    workspace: { dir, loan, discardWrites: true },
  });
  expect(output).toBe("tracked extra new\n");
  expect(listing(dir)).toEqual(["out", "out/both"]);
  expect(readFileSync(join(loan.root, "out/extra"), "utf8")).toBe("extra ");
});
