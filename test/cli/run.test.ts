import { expect, test } from "vitest";
import { project } from "../support/project.ts";

test("takes open issues to one proven commit each, and touches nothing of the user's", async () => {
  const repo = await project({ issues: 3 });
  repo.write({ "src/double.js": "// work in progress\n", "notes.txt": "mine\n" });
  const main = repo.git("rev-parse", "main");

  const run = await repo.loop("run");

  expect(run.code).toBe(0);
  expect(repo.commits().sort()[0]).toBe(
    "fix: give 1 from m1 (#1)\n\nIt gave a constant 0.\n\nLoop-Milestone: sweep-1\nLoop-Task: T1\nLoop-Issue: 1\nLoop-Proof: red-green\n",
  );
  const status = JSON.parse((await repo.loop("status", "--json")).stdout);
  expect(status).toEqual(await repo.status());
  expect(status).toMatchObject({
    milestone: "sweep-1",
    branch: "loop/sweep-1",
    complete: true,
    issues: [1, 2, 3].map((number) => ({ number, route: "queued" })),
    tasks: [1, 2, 3].map((issue) => ({
      id: `T${issue}`,
      issue,
      state: "landed",
      commit: expect.stringMatching(/^\w{40}$/),
    })),
  });
  expect(repo.git("rev-parse", "main", "HEAD")).toBe(`${main}\n${main}`);
  expect(repo.git("status", "--porcelain")).toBe(" M src/double.js\n?? notes.txt");
  expect(repo.read(".loop/issues/1.md")).toContain("loop:queued");
});
