import { expect, test } from "vitest";
import { project } from "../support/project.ts";

const lineOf = (sheet, role, can) =>
  sheet.roles.find(({ name }) => name.startsWith(role)).lines.find((line) => line.can === can);

test("shows each role's grants under the settings, and what enforces them", async () => {
  const sandbox = { kind: "bwrap", allowHosts: ["docs.example.test"], gate: { ports: [5432] } };
  const repo = await project({ milestone: false, config: { sandbox, roles: { review: { kind: "claude" } } } });
  const sheet = JSON.parse((await repo.loop("authority", "--json")).stdout);
  expect(lineOf(sheet, "review", "write")).toMatchObject({
    what: expect.stringContaining("not the checkout"),
    enforcedBy: "OS",
  });
  expect(lineOf(sheet, "review", "run").enforcedBy).toBe("flags");
  expect(lineOf(sheet, "triage", "reach").what).toBe("docs.example.test");
  expect(lineOf(sheet, "gate", "reach").what).toMatch(/^(?:localhost:5432|every local port)$/);
  expect((await repo.loop("authority", "--check")).code).toBe(0);
});

test.for([
  [{ env: ["GITHUB_TOKEN"] }, "GITHUB_TOKEN"],
  [{ read: [".loop"] }, ".loop"],
  [{ read: ["~"] }, "home"],
])("%j fails the check and stops a run", async ([sandbox, named]: any) => {
  const repo = await project({ config: { sandbox: { kind: "auto", ...sandbox } } });
  expect(await repo.loop("authority", "--check")).toMatchObject({ code: 1, stdout: expect.stringContaining(named) });
  expect(await repo.loop("run")).toMatchObject({ code: 4, stderr: expect.stringContaining(named) });
  expect(repo.logs("issue-1")).toEqual([]);
});

test("says plainly what running without a sandbox waives", async () => {
  const repo = await project({ milestone: false, config: { sandbox: { kind: "none", env: ["GITHUB_TOKEN"] } } });
  const run = await repo.loop("authority");
  expect(run.stdout).toMatch(/write +nothing +anything that you can[\s\S]*waived/);
  expect((await repo.loop("authority", "--check")).code).toBe(0);
});
