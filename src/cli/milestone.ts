import { EXIT, type ExitCode } from "../config/errors.ts";
import { shortId } from "../git/commits.ts";
import { openMilestone } from "../stages/milestone.ts";
import { withRunLock } from "../state/state.ts";
import { readScripts } from "../verify/scripts.ts";
import type { Input } from "./commands.ts";
import { print, printJson } from "./print.ts";
import { openProject } from "./project.ts";

export async function milestoneCommand({ args: [name = ""], json }: Input<{ json: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  readScripts(project.repo.root);
  const opened = await withRunLock(project.state, "milestone", () => openMilestone(project, name));
  if (json) printJson(opened);
  else {
    const carried = opened.carried.length > 0 ? [`Carried forward: ${opened.carried.join(", ")}.`] : [];
    print(
      `Cut ${opened.branch} from ${opened.from} at ${shortId(opened.base)}.`,
      ...carried,
      ...opened.notices,
      "Next: maintainer-loop run",
    );
  }
  return EXIT.finished;
}
