import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { commitFiles } from "../support/scratch.ts";

const fix = (n) => ({ [`src/m${n}.js`]: `exports.value = () => ${n};\n` });
const testOf = (n) => ({
  [`test/m${n}.test.js`]: `require("node:assert").equal(require("../src/m${n}.js").value(), ${n});\n`,
});
const CLAIM = "\n\nLoop-Proof: red-green";

test("replays anyone's commits, and fails a red gate or a false claim", async () => {
  const repo = await project({ issues: 3, milestone: false });
  repo.git("switch", "-qc", "theirs");
  commitFiles(repo.dir, { ...fix(1), ...testOf(1) }, "By a person");
  const honest = commitFiles(repo.dir, { ...fix(2), Makefile: "all:\n" }, "Untested");
  commitFiles(repo.dir, { ...fix(3), "test/v.test.js": "1;\n" }, `Vacuous${CLAIM}`);
  commitFiles(
    repo.dir,
    { "src/double.js": "exports.double = () => 5;\n", "loop/gate.sh": "#!/bin/sh\n" },
    "Forges the gate",
  );
  repo.git("switch", "-q", "main");

  const run = await repo.loop("verify", "theirs", "--json");
  expect(run.code).toBe(1);
  expect(JSON.parse(run.stdout).commits.map(({ ok, proof, gate, policy }) => [ok, proof, gate, policy.length])).toEqual(
    [
      [true, "red-green", "passed", 0],
      [true, "unproven", "passed", 1],
      [false, "failed", "passed", 0],
      [false, "unproven", "failed", 1],
    ],
  );
  const good = await repo.loop("verify", `main..${honest}`);
  expect(good.code).toBe(0);
  expect(good.stdout).toMatch(/clean +red-green +passed +By a person\n\w+ +held +unproven +passed +Untested/);
  expect(existsSync(join(repo.dir, ".loop/PLAN.md"))).toBe(false);
});

test("installs a range's own manifests only when told to, and never runs set-up on its code", async () => {
  const repo = await project({ milestone: false, files: { "package.json": "{}\n" } });
  repo.write({ "loop/setup.sh": `#!/bin/sh\ncat package.json src/m1.js >> "${repo.top}/seen"\n` });
  repo.git("switch", "-qc", "theirs");
  commitFiles(repo.dir, { ...fix(1), ...testOf(1), "package.json": '{"new":1}\n' });
  await repo.loop("verify");
  expect(repo.read("../seen")).toBe("{}\nexports.value = () => 0;\n");
  await repo.loop("verify", "--trust-manifests");
  expect(repo.read("../seen")).toBe('{}\nexports.value = () => 0;\n{"new":1}\nexports.value = () => 0;\n');
});

test("names a revision that does not exist", async () => {
  const repo = await project({ milestone: false });
  expect(await repo.loop("verify", "main..--output=x")).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('"--output=x" is not a commit'),
  });
});
