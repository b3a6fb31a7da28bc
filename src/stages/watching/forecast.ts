import { agentsInUse } from "../../config/load.ts";
import type { AgentKind } from "../../config/schema.ts";
import { readOverview, unplanned } from "../../state/overview.ts";
import { findMilestone } from "../../state/state.ts";
import { numberOf, type Route } from "../../state/triage.ts";
import type { IssueHead } from "../../trackers/tracker.ts";
import { isBuildable } from "../build/schedule.ts";
import type { Project } from "../milestone.ts";
import { trackerFor } from "../session/session.ts";
import { selectIssues } from "../triage/select-issues.ts";

/** What `run` would take on now. */
export interface Forecast {
  branch: string | null;
  triage: number[];
  /** Their question may have been answered. */
  assess: number[];
  settled: { number: number; route: Route | undefined; reason: string | undefined }[];
  beyondCap: number[];
  /** Queued issues without a task. */
  plan: number[];
  build: { id: string; title: string }[];
  closeOut: boolean;
  awaitsApproval: boolean;
  /** If every issue becomes one task: when all passes at once, and when every attempt is used. */
  calls: { firstTry: number; everyAttempt: number };
  spentUsd: number;
  capUsd: number;
  mostUsd: number;
  /** Agents whose calls the cap may not see. */
  unpriced: { kind: AgentKind; always: boolean }[];
}

/** Reads the tracker, the state and git. It changes none of them, and needs no agent and no sandbox. */
export async function forecast(project: Project): Promise<Forecast> {
  const { repo, config, state } = project;
  const overview = findMilestone(state) && (await readOverview(repo, state));
  const tracker = await trackerFor(project);
  const selection = await selectIssues({ ...project, tracker }, overview?.milestone.name ?? "");
  const numbers = (heads: IssueHead[]): number[] => heads.map((head) => head.number);
  const [triage, assess] = [numbers(selection.triage), numbers(selection.assess)];
  // A new outcome replaces an issue's spec and its tasks.
  const anew = new Set<number | undefined>([...triage, ...selection.settled.map(({ head }) => head.number)]);
  const plan = unplanned(state.triage.all(), overview?.tasks ?? [])
    .map(numberOf)
    .filter((number) => !anew.has(number));
  const tasks = overview?.tasks.filter((task) => isBuildable(task) && !anew.has(task.issue)) ?? [];
  const awaitsApproval = overview?.milestone.approval === "waiting";

  const fresh = triage.length + plan.length;
  const { attempts, costUsd: capUsd } = config.limits;
  const triesLeft = awaitsApproval
    ? []
    : [
        ...Array<number>(fresh).fill(attempts),
        ...tasks.map((task) => Math.max(1, attempts + task.extraAttempts - task.attempts)),
      ];
  const closeOut = !awaitsApproval && (triesLeft.length > 0 || (overview?.closeOut ?? "passed") !== "passed");
  const readers = triage.length + assess.length + Number(fresh > 0) + Number(closeOut);
  const calls = {
    firstTry: readers + 2 * triesLeft.length,
    everyAttempt: readers * attempts + 2 * triesLeft.reduce((sum, tries) => sum + tries, 0),
  };
  const spentUsd = overview?.spend.costUsd ?? 0;
  const kinds = new Set(agentsInUse(config).map((agent) => agent.kind));
  return {
    branch: overview?.milestone.branch ?? null,
    triage,
    assess,
    settled: selection.settled.map(({ head, outcome: { route, reason } }) => ({ number: head.number, route, reason })),
    beyondCap: numbers(selection.beyondCap),
    plan,
    build: tasks.map(({ id, title }) => ({ id, title })),
    closeOut,
    awaitsApproval,
    calls,
    spentUsd,
    capUsd,
    mostUsd: calls.firstTry > 0 ? Math.max(0, Number((capUsd - spentUsd).toFixed(4))) : 0,
    unpriced: [...kinds].flatMap((kind) =>
      kind === "claude" ? [] : [{ kind, always: kind === "codex" || kind === "gemini" }],
    ),
  };
}
