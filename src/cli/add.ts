import { EXIT, type ExitCode } from "../config/errors.ts";
import { addTask } from "../stages/decide/add.ts";
import { type Request, readRequest } from "../stages/decide/request.ts";
import { requireMilestone } from "../state/state.ts";
import type { Input } from "./commands.ts";
import { nextRun } from "./decide.ts";
import { paint, print, printJson } from "./print.ts";
import { openProject } from "./project.ts";

export async function addCommand({ args, json, ...options }: Input<Request & { json: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  const work = readRequest(project.repo.root, { ...options, text: args.join(" ") });
  const { id, isNew } = await addTask(project, work);
  const { name, branch } = requireMilestone(project.state);
  if (json) printJson({ id, title: work.title, kind: work.kind, milestone: name, added: isNew });
  else {
    const proof = work.kind === "chore" ? "It may land without a test; --kind bug or feature insists on one." : "";
    print(
      `${paint.bold(id)} is ${isNew ? "queued" : "already queued"} for ${branch}, as a ${work.kind}: ${work.title}`,
      ...(proof ? [proof] : []),
      nextRun(project),
    );
  }
  return EXIT.finished;
}
