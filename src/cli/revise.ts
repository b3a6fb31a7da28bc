import type { ExitCode } from "../config/errors.ts";
import { readFeedback } from "../stages/decide/feedback.ts";
import { findTask } from "../stages/decide/landed.ts";
import { revise } from "../stages/decide/revise.ts";
import type { Input } from "./commands.ts";
import { drive } from "./drive.ts";
import { openProject } from "./project.ts";

export async function reviseCommand({
  args,
  once = false,
  json,
}: Input<{ once: boolean; json: boolean }>): Promise<ExitCode> {
  const [word, ...words] = args;
  const { id } = findTask((await openProject()).state.plan.all(), word);
  const feedback = readFeedback(words.join(" "), `Say what to change: maintainer-loop revise ${id} "<feedback>"`);
  let rebuilt: string[] = [];
  return drive({
    command: "revise",
    json,
    work: async (session) => {
      rebuilt = await revise(session, { id, feedback, once });
    },
    isDone: ({ tasks, closeOut }) =>
      rebuilt.length > 0 &&
      tasks.every((task) => task.state === "landed" || !rebuilt.includes(task.id)) &&
      closeOut !== "failed",
  });
}
