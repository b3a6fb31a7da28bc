import { existsSync } from "node:fs";
import { plural } from "../../config/plural.ts";
import { shortId } from "../../git/commits.ts";
import { quarantineFile } from "../../state/logs.ts";
import type { Task } from "../../state/plan.ts";
import { WHOLE } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { issueId, type Outcome } from "../../state/triage.ts";
import { describeCloseOut } from "../close-out/report.ts";
import { type Item, readInbox } from "../decide/items.ts";
import type { Project } from "../milestone.ts";
import { isWithheld } from "../triage/route.ts";
import type { DossierCommit } from "./dossier.ts";

type Decision = "held" | "blocked" | "failed" | "plan" | "moderator" | "needs-info" | "answered" | "draft" | "guard";

/** Something that a person should decide, or look at before they push. */
export interface Concern {
  kind: Decision | "unproven" | "rewritten" | "flaky";
  /** A task, an issue, a commit or a step. */
  id: string;
  title: string;
  reasons: string[];
}

/** Even the category stays out: on a public page it would point at the vulnerability. */
export const WITHHELD = "It needs a person. The details are only in the inbox.";

export function isInQuarantine(state: State, subject: Task | Outcome): boolean {
  if ("route" in subject) return subject.route === "moderator" && isWithheld(subject.category);
  const outcome = subject.issue ? state.triage.get(issueId(subject.issue)) : undefined;
  return (outcome !== undefined && isInQuarantine(state, outcome)) || existsSync(quarantineFile(state, subject.id));
}

/** The inbox, in words that may be public. */
export async function waitingConcerns(project: Project): Promise<Concern[]> {
  const { waiting } = await readInbox(project);
  return waiting.map((item) => ({ id: item.id, reasons: [], ...describeItem(project.state, item) }));
}

function describeItem(state: State, item: Item): Pick<Concern, "kind" | "title"> & Partial<Concern> {
  switch (item.kind) {
    case "held":
    case "blocked":
      if (isInQuarantine(state, item.task)) return { kind: item.kind, title: WITHHELD };
      return { kind: item.kind, title: item.task.title, reasons: item.task.reasons };
    case "issue": {
      const { route, reason, assessment } = item.outcome;
      if (isInQuarantine(state, item.outcome)) return { kind: "moderator", title: WITHHELD };
      if (assessment) return { kind: "answered", title: assessment };
      return { kind: route === "moderator" ? route : "needs-info", title: reason };
    }
    case "draft":
      return { kind: "draft", title: "A question was not posted", reasons: [item.outcome.question] };
    case "labels":
      return { kind: "draft", title: `Not posted for ${plural(item.outcomes.length, "issue")}` };
    case "plan":
      return { kind: "plan", title: "Nothing is built until you approve the plan" };
    case "close-out": {
      const reasons = [describeCloseOut(item.milestone).join(" "), ...item.milestone.findings];
      return { kind: "failed", title: "The branch did not pass as a whole", reasons };
    }
    case "finding":
      return { kind: "guard", title: WITHHELD };
  }
}

/** What has landed, and deserves a closer look than the rest. */
export function commitConcerns({ progress }: State, commits: DossierCommit[]): Concern[] {
  const concerns: Concern[] = [];
  for (const { id, subject, task, proof, evidence } of commits) {
    const add = (kind: Concern["kind"], reason: string): number =>
      concerns.push({ kind, id: shortId(id), title: subject, reasons: [reason] });
    if (!task) add("unproven", "The loop did not make this commit, so it has not proven or reviewed it.");
    else if (!proof || proof === "none") add("unproven", "No test proves this change.");
    if (task && (!evidence || evidence.rewritten))
      add("rewritten", "The runner has no record of this very commit. Check it with maintainer-loop verify.");
  }
  const flaky = [
    { id: "Gate", title: "The gate is flaky" },
    { id: "Smoke", title: "The smoke test is flaky" },
  ].flatMap(({ id, title }) => {
    const flakes = progress.get(WHOLE)?.story.filter((line) => line.includes(title)) ?? [];
    const reasons = flakes.map((line) => line.replace(/^.*? is flaky: i/, "I"));
    return flakes.length > 0 ? [{ kind: "flaky" as const, id, title, reasons }] : [];
  });
  return [...concerns, ...flaky];
}
