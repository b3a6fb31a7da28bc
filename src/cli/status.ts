import { EXIT, type ExitCode } from "../config/errors.ts";
import { oneLine } from "../firewall/text.ts";
import { shortId } from "../git/commits.ts";
import { openRepo } from "../git/repo.ts";
import { describeOutcome } from "../stages/close-out/report.ts";
import { readOverview } from "../state/overview.ts";
import { findMilestone, openState } from "../state/state.ts";
import type { Input } from "./commands.ts";
import { print, printJson, table, tint } from "./print.ts";
import { statusJson, summaryLines } from "./summary.ts";

export async function statusCommand({ json }: Input<{ json: boolean }>): Promise<ExitCode> {
  const repo = await openRepo();
  const state = openState(repo.root);
  if (!findMilestone(state)) {
    if (json) printJson({ milestone: null, branch: null, complete: false, issues: [], tasks: [] });
    else print("No milestone is open.", "Next: maintainer-loop milestone sweep-1");
    return EXIT.finished;
  }

  const overview = await readOverview(repo, state);
  if (json) printJson(statusJson(overview));
  else {
    const tasks = overview.tasks.map(({ id, state, issue, commit, title, reasons }) => [
      id,
      tint(state),
      oneLine(
        [commit && shortId(commit), title, issue && `(#${issue})`, reasons.length > 0 && `- ${reasons.join(" ")}`]
          .filter(Boolean)
          .join(" "),
        200,
      ),
    ]);
    const issues = overview.issues
      .filter(({ route, planned, milestone }) =>
        route === "queued" ? !planned : route !== "skip" || milestone === overview.milestone.name,
      )
      .map((issue) => [issue.id, tint(issue.route), oneLine(describeOutcome(issue, []), 200)]);
    const rows = table([...tasks, ...issues]);
    print(...rows, ...(rows.length > 0 ? [""] : []), ...(await summaryLines(repo, overview)));
  }
  return EXIT.finished;
}
