import { appendFileSync } from "node:fs";
import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { oneOf } from "../scaffold/options.ts";
import { makeArtifactFolder, writeArtifact } from "../stages/actions/artifact.ts";
import { catchUp } from "../stages/actions/catch-up.ts";
import { requireReviewers } from "../stages/actions/environment.ts";
import { planMatrix } from "../stages/actions/plan-matrix.ts";
import { resume } from "../stages/actions/read-artifact.ts";
import { findPreviousState } from "../stages/actions/runs.ts";
import { setUpAhead } from "../stages/actions/set-up.ts";
import type { Project } from "../stages/milestone.ts";
import { withRunLock } from "../state/state.ts";
import { connectGitHub, type GitHub } from "../trackers/github/connect.ts";
import type { Input } from "./commands.ts";
import { watchInterrupts } from "./interrupts.ts";
import { runJob } from "./job.ts";
import { print } from "./print.ts";
import { openProject } from "./project.ts";

/** The steps of the workflow that mean nothing outside it. */
export async function actionsCommand({
  args: [word = "", argument = ""],
  out,
}: Input<{ out: string }>): Promise<ExitCode> {
  const step = oneOf("The step", word, ["previous", "plan", "resume", "reviewers"] as const);
  const runId = fromRunner("GITHUB_RUN_ID");
  const project = await openProject();
  if (step === "plan") return planStep(project, argument, out);
  if (step === "reviewers") await requireReviewers(await connect(project), argument);
  if (step === "resume") {
    await withRunLock(project.state, "actions resume", () => resume(project, argument));
    await setUpAhead(project, watchInterrupts());
  }
  if (step === "previous") {
    const found = await findPreviousState(await connect(project), runId);
    print(found ? `Going on from run ${found.run}.` : "No earlier run has left its state.");
    setOutputs(found ?? {});
  }
  return EXIT.finished;
}

async function planStep(project: Project, previous: string, out: string | undefined): Promise<ExitCode> {
  const runNumber = fromRunner("GITHUB_RUN_NUMBER");
  const folder = makeArtifactFolder(project.state, out);
  await withRunLock(project.state, "actions plan", async () => {
    if (previous) await resume(project, previous);
    await catchUp(project, await connect(project), runNumber);
  });
  return runJob(project, "plan", async (session) => {
    const tasks = await planMatrix(session).finally(() => writeArtifact(session, folder));
    setOutputs({ tasks: JSON.stringify(tasks) });
  });
}

/** The repository that the workflow runs in, which need not be the one with the issues. */
function connect({ config, repo }: Project): Promise<GitHub> {
  return connectGitHub({ ...config.tracker, repo: fromRunner("GITHUB_REPOSITORY") }, repo.root);
}

function setOutputs(values: object): void {
  const lines = Object.entries(values).map(([name, value]) => `${name}=${value}\n`);
  appendFileSync(fromRunner("GITHUB_OUTPUT"), lines.join(""));
}

function fromRunner(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new LoopError(`${name} is not set: this is a step of the workflow. To get one: maintainer-loop init --actions`);
}
