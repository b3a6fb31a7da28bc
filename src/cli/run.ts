import type { ExitCode } from "../config/errors.ts";
import { plan } from "../stages/plan.ts";
import { buildMilestone, runMilestone } from "../stages/run.ts";
import { triage } from "../stages/triage/triage.ts";
import type { Input } from "./commands.ts";
import { drive } from "./drive.ts";

type Options = { json: boolean };

export async function runCommand(input: Input<Options & { approvePlan: boolean; dryRun: boolean }>): Promise<ExitCode> {
  const { json, approvePlan, dryRun } = input;
  if (dryRun) return (await import("./dry-run.ts")).dryRun(json);
  return drive({
    command: "run",
    json,
    work: (session) => runMilestone(session, { approvePlan }),
    isDone: ({ complete }) => complete,
  });
}

export function triageCommand({ json }: Input<Options>): Promise<ExitCode> {
  return drive({
    command: "triage",
    json,
    work: triage,
    isDone: ({ issues }) => !issues.some((issue) => issue.failed),
  });
}

export function planCommand({ json }: Input<Options>): Promise<ExitCode> {
  return drive({ command: "plan", json, work: plan, isDone: () => true });
}

export function buildCommand({ json }: Input<Options>): Promise<ExitCode> {
  return drive({ command: "build", json, work: buildMilestone, isDone: ({ complete }) => complete });
}
