import { expect, test } from "vitest";
import { prove } from "../../src/verify/proof.ts";
import { withJudging } from "./rig.ts";

const LIBRARY = "# A library that is long enough to be recognised under another name.\nL=1\n";
const files = {
  "src/v.sh": "V=0\n",
  "src/lib.sh": LIBRARY,
  "src/twice.sh": "T=1\nT=1\n",
  "src/a.rs": "const A: u8 = 0;\n",
  Makefile: "all:\n",
  "CHANGELOG.md": "# Changes\n",
  "test/lib.sh": ". src/lib.sh\n",
};
const fix = { "src/v.sh": "V=1\n" };
const realTest = { "test/v.sh": '. src/v.sh\n[ "$V" = 1 ]\n' };
const unproven = (reason) => ({ kind: "unproven", reason: expect.stringMatching(reason) });

test("a test that reads the changelog proves prose, and never the code beside it", () =>
  withJudging(files, async (judging, claim) => {
    const prose = { "CHANGELOG.md": "# Changes\nMended\n", "test/log.sh": "grep -q Mended CHANGELOG.md\n" };
    expect(await prove(judging, await claim({ ...prose, ...fix }))).toEqual(unproven("passes without the fix"));
    expect(await prove(judging, await claim(prose))).toMatchObject({ kind: "red-green" });
  }));

test("a missing new path does not prove the edits to old code, unless they are a feature's", () =>
  withJudging(files, async (judging, claim) => {
    const added = { ...fix, "src/new.sh": "N=1\n", "test/new.sh": ". src/new.sh\n" };
    const renamed = { ...fix, "src/lib.sh": null, "src/moved.sh": LIBRARY, "test/lib.sh": ". src/moved.sh\n" };
    const inPart = { ...unproven("only while a new or renamed file is missing"), inPart: true };
    expect(await prove(judging, await claim(added))).toEqual(inPart);
    expect(await prove(judging, await claim(renamed))).toEqual(inPart);
    expect(await prove(judging, await claim({ ...added, ...realTest }))).toMatchObject({ kind: "red-green" });
    expect(await prove(judging, await claim(added, { mendsOldCode: false }))).toMatchObject({ kind: "red-green" });
  }));

test("fixtures are no arguments, and source that moves among the tests is part of the fix", () =>
  withJudging(files, async (judging, claim) => {
    const moved = { "src/lib.sh": null, "test/fixtures/lib.sh": LIBRARY, "test/gone.sh": "[ ! -e src/lib.sh ]\n" };
    const proof = await prove(judging, await claim({ ...moved, "test/fixtures/data.txt": "exit 1\n" }));
    expect(proof).toMatchObject({ kind: "red-green", tests: ["test/gone.sh"] });
  }));

test("a test that never ends with the fix in place does not pass", () =>
  withJudging(files, async (judging, claim) => {
    const run = async ({ purpose }) => ({ result: purpose === "green" ? "broken" : "failed", output: "" });
    const proof = await prove({ ...judging, checker: { test: run } }, await claim({ ...fix, ...realTest }));
    expect(proof.kind).toBe("failing");
  }));

test("undo edits stay within source code, and for a fix within the files that it changed", () =>
  withJudging(files, async (judging, claim) => {
    const run = async ({ purpose }) => ({ result: purpose === "green" ? "passed" : "failed", output: "" });
    const undone = (made, path, find) =>
      prove({ ...judging, checker: { test: run } }, { ...made, undo: [{ path, find, replace: "" }] });
    const pin = await claim(realTest, { pin: true });
    expect(await undone(pin, "./src/v.sh", "V=0")).toMatchObject({ kind: "pin" });
    expect(await undone(pin, "Makefile", "all")).toEqual(unproven("never tests or settings"));
    expect(await undone(pin, "src/twice.sh", "T=1")).toEqual(unproven("occurs 2 times"));
    expect(await undone(pin, "src/v\0.sh", "V=0")).toEqual(unproven("no such file"));

    const inline = await claim({ "src/a.rs": "const A: u8 = 1;\n#[test]\nfn one() {\n    assert_eq!(A, 1);\n}\n" });
    expect(await undone(inline, "src/v.sh", "V=0")).toEqual(unproven("did not change that file"));
  }));

test("a missed coverage threshold is not a red", () => {
  const low = "ERROR: Coverage for lines (50%) does not meet global threshold (100%)";
  const files = {
    "src/v.sh": "V=0\nUNUSED=0\n",
    "loop/test.sh": `#!/bin/sh\nsh -e "$1" || { echo "not ok 1"; code=1; }\n! grep -q UNUSED src/v.sh || { echo "${low}"; code=1; }\nexit \${code:-0}\n`,
  };
  return withJudging(files, async (judging, claim) => {
    const proofOf = async (check) =>
      prove(judging, await claim({ "src/v.sh": "V=1\n", "test/v.sh": `. src/v.sh\n${check}\n` }));
    expect(await proofOf("true")).toMatchObject({ reason: expect.stringContaining("passes without the fix") });
    expect(await proofOf('[ "$V" = 1 ]')).toMatchObject({ kind: "red-green" });
  });
});
