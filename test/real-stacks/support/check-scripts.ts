import { execa } from "execa";
import { expect } from "vitest";
import { inferScripts } from "../../../src/scaffold/infer.ts";
import { renderScripts } from "../../../src/scaffold/render-scripts.ts";
import { surveyRepository } from "../../../src/scaffold/survey.ts";
import { writeFiles } from "../../support/scratch.ts";

/** Runs the inferred scripts. `good` is a test in the repository; `bad` fails, and `idle` passes no test. */
export async function checkScripts(root, { good, bad, idle }, env = {}) {
  const scripts = renderScripts(inferScripts(await surveyRepository(root)));
  writeFiles(root, scripts);
  const run = async (passes, script, ...files) => {
    const options = { cwd: root, env, reject: false, all: true, stdin: "ignore" } as const;
    const { exitCode, all } = await execa(`loop/${script}`, files, options);
    expect(exitCode, all).toBeTypeOf("number");
    expect(exitCode === 0, `${scripts[`loop/${script}`]}\n${files}\n${all}`).toBe(passes);
    return all;
  };
  if (scripts["loop/setup.sh"]) await run(true, "setup.sh");
  await run(true, "gate.sh");
  writeFiles(root, { ...bad, ...idle });
  await run(true, "test.sh", good);
  await run(false, "test.sh", good, ...Object.keys(bad));
  await run(false, "test.sh", ...Object.keys(idle));
  await run(false, "gate.sh");
}
