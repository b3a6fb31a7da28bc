import pLimit from "p-limit";
import type { Commit } from "../../git/commits.ts";
import { type Message, parseMessage } from "../../git/message.ts";
import { type Overview, readOverview } from "../../state/overview.ts";
import type { Task, TaskState } from "../../state/plan.ts";
import { type Call, type History, type Spend, spendOf, WHOLE } from "../../state/progress.ts";
import { type Work, workOf } from "../../state/spec-fields.ts";
import { numberOf, type Route } from "../../state/triage.ts";
import { secretsInEnvironment } from "../../verify/workshop.ts";
import { describeCloseOut, describeOutcome } from "../close-out/report.ts";
import type { Project } from "../milestone.ts";
import { type Concern, commitConcerns, isInQuarantine, WITHHELD, waitingConcerns } from "./attention.ts";
import { type CommitDiff, readCommitDiff } from "./diff.ts";
import { maskAll } from "./mask.ts";
import { type Run, readTimeline } from "./timeline.ts";

/** All that `report` shows. It is fit to be public: no quarantined text, no unlanded diff, no secret. */
export interface Dossier {
  milestone: string;
  branch: string;
  base: string;
  complete: boolean;
  running: boolean;
  /** Now, or in any run of this milestone. */
  unsandboxed: boolean;
  spend: Spend;
  capUsd: number;
  attention: Concern[];
  commits: DossierCommit[];
  notLanded: (Effort & { id: string; title: string; state: TaskState; issue: number | undefined })[];
  closeOut: { result: Overview["closeOut"] | "none"; checks: string[]; findings: string[]; gate: string };
  runs: Run[];
  issues: { number: number; route: Route; outcome: string }[];
  beyondCap: number[];
}

export interface Effort {
  story: string[];
  calls: Call[];
  spend: Spend;
}

export interface DossierCommit extends Omit<Message, "milestone"> {
  id: string;
  spec: Work | undefined;
  /** What the runner recorded. A person's commit has none. */
  evidence: Evidence | undefined;
  diff: CommitDiff;
}

export interface Evidence extends Effort, Pick<History, "red" | "gate" | "verdict" | "findings" | "notes"> {
  tests: string;
  attempts: number;
  /** It was held, and a person let it through. */
  approved: boolean;
  /** The commit's id is not one that the runner recorded. */
  rewritten: boolean;
}

/** `diffBudget`: the characters of diff for all commits together. */
export async function readDossier(project: Project, diffBudget: number): Promise<Dossier> {
  const { repo, config, state } = project;
  const overview = await readOverview(repo, state);
  const { milestone, tasks } = overview;
  const { runs, unsandboxed } = await readTimeline(state);
  const commits = await pLimit(8).map(overview.commits, async (commit) => ({
    ...describeCommit(project, commit, tasks),
    diff: await readCommitDiff(repo, commit, diffBudget / overview.commits.length),
  }));
  const isClosed = overview.closeOut !== "due" && milestone.closedAt !== undefined;
  const dossier: Dossier = {
    milestone: milestone.name,
    branch: milestone.branch,
    base: milestone.base,
    complete: overview.complete,
    running: overview.running,
    unsandboxed: unsandboxed || config.sandbox.kind === "none",
    spend: overview.spend,
    capUsd: config.limits.costUsd,
    attention: [...(await waitingConcerns(project)), ...commitConcerns(state, commits)],
    commits,
    notLanded: tasks.flatMap((task) => {
      const { id, title, state: standing, issue } = task;
      const effort = effortOf(state.progress.get(id));
      const hidden = isInQuarantine(state, task) && { title: WITHHELD, story: [] };
      return standing === "landed" ? [] : [{ id, title, state: standing, issue, ...effort, ...hidden }];
    }),
    closeOut: {
      result: isClosed || overview.closeOut === "due" ? overview.closeOut : "none",
      checks: isClosed ? describeCloseOut(milestone) : [],
      findings: isClosed ? milestone.findings : [],
      gate: (isClosed && state.progress.get(WHOLE)?.gate) || "",
    },
    runs,
    issues: overview.issues
      .map((issue) => ({
        number: numberOf(issue),
        route: issue.route,
        outcome: isInQuarantine(state, issue) ? WITHHELD : describeOutcome(issue, tasks),
      }))
      .sort((a, b) => a.number - b.number),
    beyondCap: overview.beyondCap.map((id) => numberOf({ id })),
  };
  return maskAll(dossier, secretsInEnvironment(config));
}

function describeCommit({ state }: Project, { id, message }: Commit, tasks: Task[]): Omit<DossierCommit, "diff"> {
  const { milestone: _, ...claims } = parseMessage(message);
  const task = tasks.find((each) => each.commit === id);
  const history = task && state.progress.get(task.id);
  return {
    id,
    ...claims,
    spec: task && workOf(task),
    evidence: history && {
      ...effortOf(history),
      tests: history.proof?.replace(/^[\w-]+(?:: |$)/, "") ?? "",
      red: history.red,
      gate: history.gate,
      verdict: history.verdict,
      findings: history.findings,
      notes: history.notes,
      attempts: history.story.filter((line) => /^\S+ Attempt \d+ was built/.test(line)).length,
      approved: task.approved !== undefined,
      rewritten: !history.story.some((line) => line.includes(id.slice(0, 7))),
    },
  };
}

function effortOf(history: History | undefined): Effort {
  return { story: history?.story ?? [], calls: history?.calls ?? [], spend: spendOf(history ? [history] : []) };
}
