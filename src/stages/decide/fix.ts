import { LoopError } from "../../config/errors.ts";
import { oneLine } from "../../firewall/text.ts";
import type { Task } from "../../state/plan.ts";
import { issueId } from "../../state/triage.ts";
import { isBuildable } from "../build/schedule.ts";
import { planPlainly } from "../plan.ts";
import { buildMilestone } from "../run.ts";
import type { Session } from "../session/session.ts";
import { fixedOnBranches } from "../triage/select-issues.ts";
import { triageIssue } from "../triage/triage.ts";
import { SHELL_HINT } from "./choose.ts";

export interface IssueName {
  number: number;
  /** From a URL, such as `github.com/owner/name`. */
  tracker?: string;
}

export function parseIssueName(word: string | undefined): IssueName {
  if (!word?.trim()) throw new LoopError(`Name an issue: maintainer-loop fix 42. ${SHELL_HINT}`);
  const pattern = /^(?:#?(\d{1,15})|(?:https?:\/\/)?(?:www\.)?([^/]+\/[^/]+\/[^/]+)\/issues\/(\d{1,15})(?:[/?#].*)?)$/i;
  const [, plain, tracker, digits = plain] = word.trim().match(pattern) ?? [];
  if (Number(digits) > 0) return { number: Number(digits), tracker };
  throw new LoopError(
    `"${oneLine(word, 100)}" is not an issue's number or URL. For work that has no issue: maintainer-loop add "<text>"`,
  );
}

export function tasksOf(tasks: Task[], issue: number): Task[] {
  return tasks.filter((task) => task.issue === issue && task.state !== "dropped" && !task.repairs);
}

/** Takes one issue as far as it goes, from wherever it stands. */
export async function fixIssue(session: Session, { number, tracker }: IssueName): Promise<void> {
  const { state, emit } = session;
  if (tracker && tracker.toLowerCase() !== session.tracker.name.toLowerCase())
    throw new LoopError(`That issue is in ${tracker}, and this repository's are in ${session.tracker.name}.`);

  const outcome = state.triage.get(issueId(number));
  const earlier = tasksOf(state.plan.all(), number);
  const fixed = earlier.length === 0 && (await fixedOnBranches(session, session.milestone.name)).get(number);
  if (fixed)
    return emit({ type: "notice", text: `${issueId(number)} is already fixed by ${fixed}, so it is not done again.` });
  const isReferred = outcome && outcome.route !== "queued" && earlier.some((task) => task.state !== "landed");
  if ((earlier.length === 0 || isReferred) && !(await queue(session, number))) return;

  const tasks = tasksOf(state.plan.all(), number);
  for (const task of tasks.filter((each) => !isBuildable(each))) {
    const next = task.state === "landed" ? "" : ` It waits for you: maintainer-loop inbox ${task.id}`;
    emit({ type: "notice", text: `${task.id} is already ${task.state}.${next}` });
  }
  await buildMilestone(
    session,
    tasks.map((task) => task.id),
  );
}

/** Gives the issue a task, unless it needs none or triage sends it to a person. */
async function queue(session: Session, number: number): Promise<boolean> {
  const { state, tracker, emit } = session;
  const id = issueId(number);
  const head = await tracker.head(number);
  if (!head)
    throw new LoopError(
      `${tracker.name} has no issue ${id}. Check the number; maintainer-loop run --dry-run lists what is open.`,
    );
  if (!head.open) throw new LoopError(`Issue ${id} is closed. Reopen it first.`);

  const last = state.triage.get(id);
  if (last?.route !== "queued" || last.planned || last.revision !== head.revision) {
    emit({ type: "stage", stage: "triage", total: 1 });
    await triageIssue(session, number, true);
  }
  const outcome = state.triage.get(id);
  if (outcome?.route !== "queued") return false;
  planPlainly(session, [outcome]);
  return true;
}
