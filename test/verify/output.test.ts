import { expect, test } from "vitest";
import { createCapture, excerpt, gist, missesOnlyCoverage } from "../../src/verify/output.ts";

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

test.for([
  "ERROR: Coverage for lines (98.08%) does not meet global threshold (100%)",
  '\x1b[31mJest: "global" coverage threshold for lines (80%) not met: 75%\x1b[39m',
  "ℹ Error: 86.36% line coverage does not meet threshold of 90%.",
  "FAIL Required test coverage of 90.0% not reached. Total coverage: 55.77%",
  "Coverage failure: total of 83 is less than fail-under=85",
  "Line coverage (98.40%) is below the expected minimum coverage (100.00%).",
])("%j is a failure, and told apart from a test's", (line) => {
  const passes = "ok 1 - adds\n".repeat(50);
  expect(missesOnlyCoverage(`${passes}${line}\n`)).toBe(true);
  expect(gist(`Red:\n${excerpt(`> npm test\n${passes}${line}`, 2500)}`, 120)).toMatch(/^Red: … .*coverage/i);
  expect(missesOnlyCoverage(`not ok 2 - subtracts\n${line}\n`)).toBe(false);
  expect(missesOnlyCoverage(`not ok 2 - prints ${line}\n`)).toBe(false);
});

test("a run that says nothing, or whose middle was cut, may have failed for any reason", () => {
  const capture = createCapture();
  for (let chunk = 0; chunk < 100; chunk++) capture.write(Buffer.from("ok 1 - adds\n".repeat(1000)));
  const low = "Coverage failure: total of 83 is less than fail-under=85";
  expect(["", `${capture.text()}${low}`].map(missesOnlyCoverage)).toEqual([false, false]);
});
