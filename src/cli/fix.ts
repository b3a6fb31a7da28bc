import type { ExitCode } from "../config/errors.ts";
import { fixIssue, parseIssueName, tasksOf } from "../stages/decide/fix.ts";
import { ensureMilestone } from "../stages/milestone.ts";
import type { Input } from "./commands.ts";
import { drive } from "./drive.ts";
import { openProject } from "./project.ts";

export async function fixCommand({ args, json }: Input<{ json: boolean }>): Promise<ExitCode> {
  const issue = parseIssueName(args[0]);
  await ensureMilestone(await openProject());
  return drive({
    command: "fix",
    json,
    work: (session) => fixIssue(session, issue),
    isDone: ({ tasks, closeOut }) => {
      const own = tasksOf(tasks, issue.number);
      return own.length > 0 && own.every((task) => task.state === "landed") && closeOut !== "failed";
    },
  });
}
