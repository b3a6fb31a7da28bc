import type { FileChange } from "../../git/change.ts";
import { readCommit } from "../../git/commits.ts";
import { fingerprintOf, readDiff } from "../../git/diff.ts";
import { type Finding, waitingFindings } from "../../guard/state.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import type { Milestone, Task } from "../../state/plan.ts";
import { findMilestone } from "../../state/state.ts";
import { issueId, numberOf, type Outcome } from "../../state/triage.ts";
import { shortHash } from "../../trackers/conventions.ts";
import { isBuildable } from "../build/schedule.ts";
import type { Project } from "../milestone.ts";

/** Something that a person can decide. Its `stamp` changes when it does; a held change's is its diff's fingerprint. */
export type Item = { id: string; stamp: string } & (
  | { kind: "held"; task: Task; changes: FileChange[] | undefined }
  | { kind: "blocked"; task: Task }
  | { kind: "issue"; outcome: Outcome }
  | { kind: "draft"; outcome: Outcome }
  | { kind: "labels"; outcomes: Outcome[] }
  | { kind: "plan"; tasks: Task[] }
  | { kind: "close-out"; milestone: Milestone }
  | { kind: "finding"; finding: Finding }
);

export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

export interface Inbox {
  waiting: Item[];
  /** Not listed, since nothing is asked of the person, but open to a decision: a skipped issue, say. */
  others: Item[];
  tasks: Task[];
}

export async function readInbox(project: Project): Promise<Inbox> {
  const { repo, state } = project;
  const findings = waitingFindings(repo.root).map(
    (finding): Item => ({ kind: "finding", id: finding.id, stamp: finding.key, finding }),
  );
  if (!findMilestone(state)) return { waiting: findings, others: [], tasks: [] };

  const overview = await readOverview(repo, state);
  const { tasks } = overview;
  const issues = overview.issues.toSorted((a, b) => numberOf(a) - numberOf(b));
  const items = [
    ...milestoneItems(overview),
    ...(await Promise.all(tasks.filter((task) => task.state === "held").map((task) => heldItem(project, task)))),
    ...tasks.filter((task) => task.state === "blocked").map(blockedItem),
    ...issues.filter((outcome) => outcome.route !== "queued").map(issueItem),
    ...labelItems(issues),
  ];
  const waiting = items.filter((item) => waits(item, overview));
  return { waiting: [...findings, ...waiting], others: items.filter((item) => !waiting.includes(item)), tasks };
}

/** The fingerprint comes from the candidate itself, and never from what PLAN.md says of it. */
export async function heldItem({ repo }: Project, task: Task): Promise<ItemOf<"held">> {
  const candidate = task.candidate ? await readCommit(repo.git, task.candidate) : undefined;
  const changes = candidate && (await readDiff(repo.git, candidate.parent, candidate.id));
  return { kind: "held", id: task.id, stamp: changes ? fingerprintOf(changes) : "", task, changes };
}

/** The outcome of a task's issue, if its builder sent that to a person. */
export function referralOf(task: Task, issues: Outcome[]): Outcome | undefined {
  if (task.state !== "blocked" || !task.issue || task.repairs) return undefined;
  const id = issueId(task.issue);
  return issues.find((outcome) => outcome.id === id && outcome.route !== "queued");
}

function blockedItem(task: Task): Item {
  return { kind: "blocked", id: task.id, stamp: stampOf(task.attempts, task.reasons), task };
}

function issueItem(outcome: Outcome): Item {
  const { id, route, revision, commentCount, reason, question, assessment } = outcome;
  const stamp = stampOf(route, revision, commentCount, reason, question, assessment);
  const isDraft = route === "needs-info" && outcome.comment === "draft" && !assessment && !outcome.cleared;
  return { kind: isDraft ? "draft" : "issue", id, stamp, outcome };
}

/** One item for them all: with `tracker.write` off, every issue has one. */
function labelItems(issues: Outcome[]): Item[] {
  const outcomes = issues.filter((outcome) => outcome.label === "draft");
  const stamp = stampOf(outcomes.map(({ id, route }) => [id, route]));
  return outcomes.length > 0 ? [{ kind: "labels", id: "labels", stamp, outcomes }] : [];
}

function milestoneItems({ milestone, tasks, closeOut }: Overview): Item[] {
  const items: Item[] = [];
  const planned = tasks.filter(isBuildable);
  if (milestone.approval === "waiting")
    items.push({ kind: "plan", id: "plan", stamp: stampOf(planned.map((task) => task.id)), tasks: planned });
  const { closedAt, gate, smoke, judge } = milestone;
  const isBeingRepaired = tasks.some((task) => task.repairs && ["pending", "running"].includes(task.state));
  if (closeOut === "failed" && !isBeingRepaired)
    items.push({ kind: "close-out", id: "judge", stamp: stampOf(closedAt, gate, smoke, judge), milestone });
  return items;
}

function waits(item: Item, { tasks, issues }: Overview): boolean {
  const asksForPerson = ({ route, assessment, comment, reason }: Outcome): boolean =>
    route === "moderator" || (route === "needs-info" && Boolean(assessment || reason || comment === "draft"));
  if (item.kind === "issue") return asksForPerson(item.outcome) && !item.outcome.cleared;
  if (item.kind === "plan") return item.tasks.length > 0;
  if (item.kind !== "blocked") return true;
  const referral = referralOf(item.task, issues);
  if (referral) return !asksForPerson(referral) && !referral.cleared;
  const isComing = (id: string): boolean =>
    tasks.some((task) => task.id === id && ["pending", "running", "landed"].includes(task.state));
  return !item.task.behind || !item.task.after.every(isComing);
}

function stampOf(...values: unknown[]): string {
  return shortHash(JSON.stringify(values));
}
