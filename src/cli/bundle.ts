import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ExitCode } from "../config/errors.ts";
import { bundleTask, requireDispatched } from "../stages/actions/bundle-task.ts";
import { spendOf } from "../state/progress.ts";
import type { Input } from "./commands.ts";
import { laterJob, runJob } from "./job.ts";
import { openProject } from "./project.ts";

export async function bundleCommand({ args: [id = ""], out }: Input<{ out: string }>): Promise<ExitCode> {
  const project = await openProject();
  const task = requireDispatched(project.state, id);
  const folder = resolve(out ?? join(project.state.dir, "bundles"));
  mkdirSync(folder, { recursive: true });
  const capUsd = spendOf(project.state.progress.all()).costUsd + task.allowanceCents / 100;
  // One agent runs at a time, so each call may have all that is left of the allowance.
  const config = { ...laterJob(project.config, capUsd), jobs: 1 };
  return runJob({ ...project, config }, "bundle", (session) => bundleTask(session, task, folder));
}
