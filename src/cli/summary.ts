import { plural } from "../config/plural.ts";
import { shortId } from "../git/commits.ts";
import { findPushRemote } from "../git/remote.ts";
import type { Repo } from "../git/repo.ts";
import { formatSpend } from "../stages/close-out/report.ts";
import { type Overview, unplanned } from "../state/overview.ts";
import { numberOf } from "../state/triage.ts";
import { paint, table } from "./print.ts";

/** Where the milestone stands, in a few lines, and the exact commands that come next. */
export async function summaryLines({ git }: Repo, overview: Overview): Promise<string[]> {
  const { milestone, tasks, issues, beyondCap, spend } = overview;
  const routes = [
    ...tally(issues.map((issue) => issue.route)),
    ...(beyondCap.length > 0 ? [`${beyondCap.length} beyond the cap`] : []),
  ];
  const unpriced =
    spend.unpriced > 0
      ? [["", "Calls without a price are bounded by limits.issues, attempts and time, not by spend."]]
      : [];
  const next = nextCommands(overview, (await findPushRemote(git)) !== undefined);
  return [
    `${paint.bold(milestone.branch)} is ${standing(overview)}.`,
    ...table(
      [
        ["Issues", routes.join(", ") || "none triaged"],
        ["Tasks", tally(tasks.map((task) => task.state)).join(", ") || "none"],
        ["Spend", formatSpend(spend)],
        ...unpriced,
      ],
      "  ",
    ),
    ...(next.length > 0
      ? [
          "Next:",
          ...table(
            next.map(([command, why]) => [command, paint.dim(`# ${why}`)]),
            "  ",
          ),
        ]
      : []),
  ];
}

export function standing({ complete, running }: Pick<Overview, "complete" | "running">): string {
  if (complete) return paint.green("complete");
  return running ? "running" : paint.yellow("not complete");
}

export function statusJson({
  milestone,
  issues,
  tasks,
  beyondCap,
  spend,
  complete,
  running,
  closeOut,
}: Overview): object {
  return {
    milestone: milestone.name,
    branch: milestone.branch,
    base: milestone.base,
    complete,
    running,
    closeOut,
    issues: issues
      .map((issue) => ({
        number: numberOf(issue),
        route: issue.route,
        category: issue.category,
        reason: issue.reason || undefined,
      }))
      .sort((a, b) => a.number - b.number),
    tasks: tasks.map(({ id, issue = null, title, state, commit = null, attempts, reasons }) => ({
      id,
      issue,
      title,
      state,
      commit,
      failedAttempts: attempts,
      reasons,
    })),
    beyondCap: beyondCap.map((id) => numberOf({ id })),
    spend,
  };
}

function tally(words: string[]): string[] {
  return [...new Set(words)].map((word) => `${words.filter((each) => each === word).length} ${word}`);
}

function nextCommands(
  { milestone, tasks, issues, commits, closeOut, complete, running }: Overview,
  hasRemote: boolean,
): [string, string][] {
  if (running) return [["maintainer-loop logs --follow", "watch the run"]];
  const waits = [
    ...tasks.filter((task) => task.state === "held" || task.state === "blocked"),
    ...issues.filter(
      (issue) => !issue.cleared && (issue.route === "moderator" || issue.assessment || issue.comment === "draft"),
    ),
  ];
  const isStuck = tasks.some((task) => task.state === "held" || task.state === "blocked") || closeOut === "failed";
  const hasWork =
    tasks.some((task) => task.state === "pending") ||
    unplanned(issues, tasks).length > 0 ||
    issues.some((issue) => issue.cleared) ||
    closeOut === "due";
  const steps: [boolean, string, string][] = [
    [milestone.approval === "waiting", "maintainer-loop approve plan", "after reading .loop/PLAN.md"],
    [waits.length > 0 || closeOut === "failed", "maintainer-loop inbox", "see what waits for you"],
    [hasWork || !(complete || isStuck), "maintainer-loop run", "go on"],
    [commits.length > 0, "maintainer-loop report --html report.html", "each commit with its evidence"],
    [
      commits.length > 0,
      `git log -p ${shortId(milestone.base)}..${milestone.branch}`,
      `review ${plural(commits.length, "commit")}`,
    ],
    [commits.length > 0 && hasRemote, "maintainer-loop publish", "push it; on GitHub, open a pull request"],
    [commits.length > 0 && !hasRemote, `git merge ${milestone.branch}`, "there is no remote to publish to"],
    [
      complete,
      "maintainer-loop milestone <name>",
      commits.length > 0 ? "after the merge, start the next" : "start the next",
    ],
  ];
  return steps.flatMap(([applies, command, why]) => (applies ? [[command, why]] : []));
}
