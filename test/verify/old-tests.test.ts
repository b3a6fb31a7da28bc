import { expect, test } from "vitest";
import { checkOldTests } from "../../src/verify/old-tests.ts";
import { withJudging } from "./rig.ts";

const files = { "src/v.sh": "V=0\n", "test/v.sh": '. src/v.sh\n. test/fixtures/want.sh\n[ "$V" = "$WANT" ]\n' };
const want = { "test/fixtures/want.sh": "WANT=0\n" };
const LOW = "ERROR: Coverage for lines (50%) does not meet global threshold (100%)";
const held = [expect.objectContaining({ kind: "old-tests", effect: "hold" })];

test("a fixture that was edited to suit the change is tried in its old form, by the whole gate", () =>
  withJudging({ ...files, ...want }, async (judging, claim) => {
    const change = { "src/v.sh": "V=1\n", "test/fixtures/want.sh": "WANT=0\nWANT=1\n" };
    expect(await checkOldTests(judging, await claim(change))).toEqual(held);
  }));

test("a test that was failing already excuses only itself", () =>
  withJudging({ ...files, ...want, "test/slow/red.sh": "false\n" }, async (judging, claim) => {
    const mended = { "test/slow/red.sh": "true\n" };
    const outwitted = { "src/v.sh": "V=1\n", "test/v.sh": files["test/v.sh"].replace("[", "WANT=1\n[") };
    expect(await checkOldTests(judging, await claim(mended))).toEqual([]);
    expect(await checkOldTests(judging, await claim({ ...mended, ...outwitted }))).toEqual(held);
  }));

test("a coverage threshold that the old tests miss is no objection, unless one of them fails too", () => {
  // Full coverage: every variable of the source is named in the test.
  const check = `sh -e test/v.sh || { echo "not ok 1"; code=1; }
for name in $(cut -d= -f1 src/v.sh); do grep -q "$name" test/v.sh || { echo "${LOW}"; code=1; }; done`;
  const scripts = { "loop/test.sh": `#!/bin/sh\n${check}\nexit \${code:-0}\n` };
  return withJudging({ ...files, ...want, ...scripts }, async (judging, claim) => {
    const added = { "src/v.sh": "V=0\nMORE=1\n", "test/v.sh": `${files["test/v.sh"]}[ "$MORE" = 1 ]\n` };
    expect(await checkOldTests(judging, await claim(added))).toEqual([]);
    expect(await checkOldTests(judging, await claim({ ...added, "src/v.sh": "V=1\nMORE=1\n" }))).toEqual(held);
  });
});
