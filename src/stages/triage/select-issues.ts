import { listCommits, shortId } from "../../git/commits.ts";
import { trailerValues } from "../../git/message.ts";
import { findDefaultBranch } from "../../git/repo.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import { type IssueHead, LABELS, type Tracker } from "../../trackers/tracker.ts";
import type { Project } from "../milestone.ts";

/** What triage will do, as plain data: `run --dry-run` shows it, and `triage` carries it out. */
export interface Selection {
  triage: IssueHead[];
  /** Waiting for an answer, and changed since. */
  assess: IssueHead[];
  /** Outcomes that take no agent. */
  settled: { head: IssueHead; outcome: Partial<Outcome> }[];
  beyondCap: IssueHead[];
  /** Ids of earlier milestones' outcomes whose issue has since been closed. */
  closed: string[];
}

export async function selectIssues(project: Project & { tracker: Tracker }, milestone: string): Promise<Selection> {
  const { config, state, tracker } = project;
  const open = await tracker.listOpen();
  const hasAny = (head: IssueHead, labels: string[]): boolean =>
    labels.some((label) => head.labels.includes(label.toLowerCase()));
  const { labels, ignoreLabels } = config.tracker;
  const heads = open.filter((head) => (labels.length === 0 || hasAny(head, labels)) && !hasAny(head, ignoreLabels));
  const known = new Map(state.triage.all().map((outcome) => [outcome.id, outcome]));
  const outcomeOf = (head: IssueHead): Outcome | undefined => known.get(issueId(head.number));

  // A reporter who keeps editing must not be able to keep an agent busy.
  const maxCalls = 3 * config.limits.attempts;
  const mayCall = (head: IssueHead): boolean =>
    !outcomeOf(head) ||
    outcomeOf(head)?.cleared ||
    (state.progress.get(issueId(head.number))?.calls.length ?? 0) < maxCalls;
  const started = new Set(
    state.plan
      .all()
      .flatMap((task) => (task.state === "pending" && !task.attempts && !task.candidate ? [] : [task.issue])),
  );
  const due = heads.filter((head) => isDue(head, outcomeOf(head), started.has(head.number)) && mayCall(head));
  const [pullRequests, fixed] =
    due.length > 0 ? await Promise.all([tracker.openPullRequests(), fixedOnBranches(project, milestone)]) : [];

  const counted = [...known.values()].filter((outcome) => outcome.milestone === milestone);
  let room = config.limits.issues - counted.length;
  const openIds = new Set(open.map((head) => issueId(head.number)));
  const selection: Selection = {
    triage: [],
    assess: heads.filter((head) => hasNews(head, outcomeOf(head)) && mayCall(head) && !due.includes(head)),
    settled: [],
    beyondCap: [],
    closed: [...known.values()].flatMap(({ id, route, milestone: of }) =>
      !openIds.has(id) && of !== milestone && route !== "queued" ? [id] : [],
    ),
  };
  for (const head of due.toSorted((a, b) => Number(isBug(b)) - Number(isBug(a)))) {
    const last = outcomeOf(head);
    const outcome = last?.cleared
      ? undefined
      : settledWithoutAgent(head, last, pullRequests?.get(head.number), fixed?.get(head.number));
    if (outcome) {
      if (!outcome.pullRequest || outcome.pullRequest !== last?.pullRequest) selection.settled.push({ head, outcome });
    } else if (last?.milestone === milestone || last?.cleared || room-- > 0) selection.triage.push(head);
    else selection.beyondCap.push(head);
  }
  return selection;
}

function isDue(head: IssueHead, last: Outcome | undefined, started: boolean): boolean {
  if (!last || last.cleared || last.failed || last.pullRequest) return true;
  const edited = last.revision !== undefined && last.revision !== head.revision;
  if (last.route === "skip") return edited && !last.fixed;
  if (last.route === "queued") return edited && !started;
  return last.label === "posted" && !head.labels.includes(LABELS[last.route]);
}

function hasNews(head: IssueHead, last: Outcome | undefined): boolean {
  return last?.route === "needs-info" && (head.commentCount !== last.commentCount || head.revision !== last.revision);
}

function isBug({ labels }: IssueHead): boolean {
  return labels.some((label) => /\b(?:bug|regression|crash|defect)s?\b/.test(label));
}

function settledWithoutAgent(
  head: IssueHead,
  last: Outcome | undefined,
  pullRequest?: number,
  fixed?: string,
): Partial<Outcome> | undefined {
  if (fixed) return { route: "skip", reason: `Already fixed by ${fixed}.`, fixed };
  if (pullRequest) return { route: "skip", reason: `It has an open pull request, #${pullRequest}.`, pullRequest };
  if (last) return undefined;
  // Only a human clears these two labels, even if the state that set them is gone. `loop:queued` means nothing.
  const reason = "It already had this label.";
  if (head.labels.includes(LABELS.moderator))
    return { route: "moderator", category: "human-decision", reason, label: "posted" };
  if (head.labels.includes(LABELS["needs-info"]))
    return { route: "needs-info", reason, label: "posted", comment: "posted" };
  return undefined;
}

/** Git's own memory of issues that a loop branch fixes and the default branch does not have yet. */
export async function fixedOnBranches({ repo, config }: Project, milestone: string): Promise<Map<number, string>> {
  const trunk = await findDefaultBranch(repo, config.defaultBranch);
  const commits = await listCommits(repo.git, ["--grep=^Loop-Issue:", "--branches=loop/*", `^${trunk.commit}`]);
  return new Map(
    commits.flatMap(({ id, message }) => {
      const where = `${shortId(id)} on loop/${trailerValues(message, "Milestone")[0] ?? milestone}`;
      return trailerValues(message, "Issue").map((issue) => [Number(issue), where] as const);
    }),
  );
}
