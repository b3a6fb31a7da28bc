import { expect, test } from "vitest";
import { gist } from "../../src/verify/output.ts";

test("a one-line reason names the test that failed, not those that passed before it", () => {
  const reason = `The tests fail:\n${"--- PASS: TestFine\n".repeat(20)}--- FAIL: TestBroken\nFAIL`;
  expect(gist(reason, 100)).toBe("The tests fail: … --- FAIL: TestBroken FAIL");
  expect(gist(reason, 1000)).toContain("TestFine");
  expect(gist("It was blocked:\nby the reviewer, at length", 22)).toMatch(/^It was blocked: by/);
});
