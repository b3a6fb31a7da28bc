import { expect, test } from "vitest";
import { checkOldTests } from "../../src/verify/old-tests.ts";
import { withJudging } from "./rig.ts";

const files = { "src/v.sh": "V=0\n", "test/v.sh": '. src/v.sh\n. test/fixtures/want.sh\n[ "$V" = "$WANT" ]\n' };
const want = { "test/fixtures/want.sh": "WANT=0\n" };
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
