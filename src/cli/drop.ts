import type { ExitCode } from "../config/errors.ts";
import { dropLanded } from "../stages/decide/drop.ts";
import { readFeedback } from "../stages/decide/feedback.ts";
import { giveUpTask } from "../stages/decide/give-up.ts";
import { findTask } from "../stages/decide/landed.ts";
import { readOverview } from "../state/overview.ts";
import type { Input } from "./commands.ts";
import { reportDecisions } from "./decide.ts";
import { drive } from "./drive.ts";
import { openProject } from "./project.ts";

export async function dropCommand({ args, reason, json }: Input<{ reason: string; json: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  const task = findTask((await readOverview(project.repo, project.state)).tasks, args[0]);
  const why = `Dropped by the maintainer${reason === undefined ? "." : `: ${readFeedback(reason, "--reason is empty.")}`}`;
  if (task.state === "landed")
    return drive({
      command: "drop",
      json,
      callsNoAgent: true,
      work: (session) => dropLanded(session, task.id, why),
      isDone: () => true,
    });
  return reportDecisions(project, [{ id: task.id, text: await giveUpTask(project, task, why) }], json);
}
