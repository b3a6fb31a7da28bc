import { existsSync } from "node:fs";
import { findSecrets } from "../../firewall/secrets.ts";
import type { Commit } from "../../git/commits.ts";
import { readDiff } from "../../git/diff.ts";
import { quarantineFile } from "../../state/logs.ts";
import type { Task } from "../../state/plan.ts";
import type { History } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import { checkCredentials, checkSecrets } from "../../verify/policy/leaks.ts";
import type { Session } from "../session/session.ts";

/** Every referral reads the same, or the ones that are hidden would stand out. */
export const FOR_MODERATOR = {
  category: "human-decision",
  reason: "A maintainer must read the issue itself, as untrusted text. Runs on Actions are public, so none says why.",
} as const;

export const WITHHELD = {
  state: "blocked" as const,
  reasons: ["Its change cannot go into a public artifact. Build it on your own machine."],
  candidate: undefined,
  fingerprint: undefined,
  lastFailure: "",
};

const LEFT_OUT = "Left out: it looks like it holds a secret.";
const NO_HISTORY = { story: [], proof: undefined, red: "", verdict: undefined, findings: [], gate: "" };

/** Copies the state as anyone may read it. `withheld` are the tasks whose change stays behind. */
export async function copyPublicState({ state, redact }: Session, to: State, withheld: string[]): Promise<void> {
  const tasks = state.plan.all();
  const isReferred = (task: Task): boolean => isWithModerator(state, task);
  const hidden = new Set([...withheld, ...tasks.filter(isReferred).map((task) => task.id)]);
  const publicTask = (task: Task): Task => {
    if (isReferred(task)) return { ...task, ...WITHHELD, state: task.state, reasons: [FOR_MODERATOR.reason] };
    return withheld.includes(task.id) && task.candidate ? { ...task, ...WITHHELD } : task;
  };
  // An issue's story repeats its reasons, and a builder's notes tell whatever it noticed.
  const publicHistory = (history: History): History => ({
    ...history,
    ...((history.id.startsWith("#") || hidden.has(history.id)) && NO_HISTORY),
    notes: "",
  });

  const sweepAll = <Entry extends object>(entries: Entry[]): Promise<Entry[]> =>
    Promise.all(entries.map((entry) => sweep(entry, redact)));
  const [[head = {}], plan, triage, progress] = await Promise.all([
    sweepAll([state.plan.head() ?? {}]),
    sweepAll(tasks.map(publicTask)),
    sweepAll(state.triage.all().map(publicOutcome)),
    sweepAll(state.progress.all().map(publicHistory)),
  ]);
  to.plan.change(() => {
    to.plan.setHead(head);
    for (const task of plan) to.plan.put(task.id, task);
  });
  to.triage.change(() => {
    to.triage.setHead(state.triage.head() ?? {});
    for (const outcome of triage) to.triage.put(outcome.id, outcome);
  });
  to.progress.change(() => {
    to.progress.setHead(state.progress.head() ?? {});
    for (const history of progress) to.progress.put(history.id, history);
  });
}

/** Whether a task's draft or candidate may be seen by anyone. */
export async function mayBePublic({ state, store, secrets }: Session, task: Task, commit: Commit): Promise<boolean> {
  if (isWithModerator(state, task) || (await findSecrets(commit.message)).length > 0) return false;
  const changes = await readDiff(store.git, commit.parent, commit.id);
  return checkCredentials(changes, secrets).length === 0 && (await checkSecrets(changes)).length === 0;
}

/** The entry with its texts redacted, and without those in which a scanner still finds a secret. */
export async function sweep<Entry extends object>(entry: Entry, redact: (text: string) => string): Promise<Entry> {
  const suspects = new Set<string>();
  const texts: string[] = [];
  JSON.stringify(entry, (_, value) => {
    if (typeof value === "string") texts.push(redact(value));
    return value;
  });
  if ((await findSecrets(texts.join("\n"))).length > 0)
    for (const text of texts) if ((await findSecrets(text)).length > 0) suspects.add(text);
  const clean = (text: string): string => (suspects.has(text) ? LEFT_OUT : text);
  return JSON.parse(JSON.stringify(entry), (_, value) => (typeof value === "string" ? clean(redact(value)) : value));
}

function isWithModerator(state: State, task: Task): boolean {
  const route = task.issue && state.triage.get(issueId(task.issue))?.route;
  return task.state !== "landed" && (route === "moderator" || existsSync(quarantineFile(state, task.id)));
}

function publicOutcome(outcome: Outcome): Outcome {
  if (outcome.route === "moderator") return { ...outcome, ...FOR_MODERATOR, title: "", assessment: "" };
  return { ...outcome, assessment: outcome.assessment && "Read the answer on the issue." };
}
