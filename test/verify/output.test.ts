import { expect, test } from "vitest";
import { excerpt, gist } from "../../src/verify/output.ts";

test("a one-line reason names the test that failed, not those that passed before it", () => {
  const reason = `The tests fail:\n${"--- PASS: TestFine\n".repeat(20)}--- FAIL: TestBroken\nFAIL`;
  expect(gist(reason, 100)).toBe("The tests fail: … --- FAIL: TestBroken FAIL");
  expect(gist(reason, 1000)).toContain("TestFine");
  expect(gist("It was blocked:\nby the reviewer, at length", 22)).toMatch(/^It was blocked: by/);
});

test.for([
  "   ✓ adds 3ms",
  "✔ adds (0.4ms)",
  "ok 7 - adds",
  "PASS test/a.js",
  "    --- PASS: TestAdds (0.00s)",
  "test sums::adds ... ok",
  "tests/test_a.py::test_adds PASSED [ 50%]",
])("a failure's assertion is not crowded out by lines like %j", (line) => {
  const passes = `${line}\n`.repeat(200);
  const output = `× subtracts\n${passes}AssertionError: 1 is not 2\n${passes}1 failed`;
  expect(excerpt(output, 500)).toBe("[… 400 lines cut …]\n× subtracts\nAssertionError: 1 is not 2\n1 failed");
  expect(gist(`Red:\n${output}`, 100)).toBe("Red: … × subtracts AssertionError: 1 is not 2 1 failed");
  expect(excerpt(passes, 500)).toContain(line.trim());
});
