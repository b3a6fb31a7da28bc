import { EXIT, type ExitCode } from "../config/errors.ts";
import { oneLine } from "../firewall/text.ts";
import { prepareRepairs } from "../guard/fix/prepare.ts";
import type { Repairs } from "../guard/fix/repair.ts";
import type { Site } from "../guard/site.ts";
import type { Project } from "../stages/milestone.ts";
import { proposeChange } from "../stages/propose.ts";
import { print, printJson } from "./print.ts";

const WHY =
  "An action that is not pinned can be replaced by its publisher, and a job should have no more permission, time or " +
  "credentials than it needs. These are mechanical repairs of that kind; what the jobs run is unchanged.";

export async function fixWorkflows(project: Project, site: Site, { json }: { json?: boolean }): Promise<ExitCode> {
  let repairs: Repairs = { files: new Map(), made: [], left: [] };
  const task = await proposeChange(project, {
    subject: "ci: harden the workflows",
    why: WHY,
    edit: async (tip) => {
      repairs = await prepareRepairs(site, tip);
      return repairs.files;
    },
  });
  const { made, left } = repairs;
  if (json) printJson({ task: task ?? null, made, left });
  else {
    const list = (title: string, lines: string[]): string[] =>
      lines.length > 0 ? [title, ...lines.map((line) => `  ${oneLine(line, 300)}`), ""] : [];
    const next = `The change is held as ${task}. Read it with maintainer-loop inbox, then: maintainer-loop approve ${task}`;
    print(...list("Repaired:", made), ...list("Left for you:", left), task ? next : "There is nothing to repair.");
  }
  return task ? EXIT.workLeft : EXIT.finished;
}
