import type { Diagnosis } from "../config/errors.ts";
import { oneLine } from "../firewall/text.ts";
import { type Commit, shortId } from "../git/commits.ts";
import { type Checker, createChecker } from "../verify/checker.ts";
import { excerpt } from "../verify/output.ts";
import { scriptPath } from "../verify/scripts.ts";
import type { Workshop } from "../verify/workshop.ts";
import { describeRedBase } from "./build/gates.ts";

const FILES_TRIED = 3;

/** Runs the gate on the base and then test.sh, which would otherwise first show a fault by costing every attempt. */
export async function diagnoseScripts(
  workshop: Workshop,
  base: Commit,
  report: (diagnosis: Diagnosis) => void,
): Promise<void> {
  const checker = createChecker(workshop, base);
  const gate = await checkGate(checker, base);
  report(gate);
  if (gate.status === "failed" || !workshop.scripts.has(scriptPath("test"))) return;
  const paths = (await workshop.repo.git.text(["ls-tree", "-r", "-z", "--name-only", base.id])).split("\0");
  const tests = paths.filter((path) => workshop.rules.roleOf(path) === "test");
  if (tests.length > 0) report(await checkTestScript(checker, base, tests));
}

async function checkGate(checker: Checker, base: Commit): Promise<Diagnosis> {
  const run = await checker.patientGate({
    commit: base,
    approved: base.id,
    owner: "doctor",
    purpose: "gate",
  });
  if (run.result !== "passed") {
    return {
      name: "gate",
      status: "failed",
      detail: describeRedBase(run, base),
      remedy: "Mend loop/gate.sh or loop/setup.sh, or commit a fix to the default branch.",
    };
  }
  if (run.flaky)
    return {
      name: "gate",
      status: "warning",
      detail: "It failed once and then passed.",
      remedy: "Mend the flaky test: it will cost attempts.",
    };
  return { name: "gate", status: "ok", detail: `green on ${shortId(base.id)}, in a fresh checkout` };
}

async function checkTestScript(checker: Checker, base: Commit, tests: string[]): Promise<Diagnosis> {
  // Some test files are helpers, or belong to a suite that the gate leaves out, so the sample is spread over the list.
  const step = Math.ceil(tests.length / FILES_TRIED);
  let detail = "";
  for (const file of tests.filter((_, at) => at % step === 0)) {
    const run = await checker.test({ commit: base, approved: base.id, owner: "doctor", purpose: "test" }, [file]);
    if (run.result === "passed") return { name: "test.sh", status: "ok", detail: `passes ${oneLine(file, 200)}` };
    detail = `It passed none of the test files tried, although the gate is green. With ${oneLine(file, 200)}:\n\n${excerpt(run.output, 1500)}`;
  }
  const remedy =
    "No fix can be proven unless it passes good tests. Mend loop/test.sh, or delete it so that the gate serves.";
  return { name: "test.sh", status: "warning", detail, remedy };
}
