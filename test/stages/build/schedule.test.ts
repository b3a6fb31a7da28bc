import { expect, test } from "vitest";
import { chooseNext } from "../../../src/stages/build/schedule.ts";

test.each([
  ["src/a.js", undefined],
  ["CHANGELOG.md", "T2"],
])("while T1 changes %s, another task on that file starts: %s", (file, next) => {
  const tasks: any = ["T1", "T2"].map((id) => ({ id, state: "pending", after: [], files: [file] }));
  expect(chooseNext(tasks, new Set(["T1"]), () => true)?.id).toBe(next);
});
