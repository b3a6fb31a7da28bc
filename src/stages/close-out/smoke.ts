import { type Commit, readCommit, shortId } from "../../git/commits.ts";
import { parseMessage } from "../../git/message.ts";
import type { Overview } from "../../state/overview.ts";
import type { Milestone } from "../../state/plan.ts";
import { record, WHOLE } from "../../state/progress.ts";
import { freeTaskId } from "../../state/state.ts";
import type { ScriptRun } from "../../verify/checker.ts";
import { excerpt } from "../../verify/output.ts";
import { scriptPath } from "../../verify/scripts.ts";
import { reportFlake } from "../build/gates.ts";
import type { Session } from "../session/session.ts";

const MAX_REPAIRS = 2;

/** Runs the smoke test. If it is red twice and the base's is not, finds the commit that broke it and opens a repair task. */
export async function checkSmoke(
  session: Session,
  tip: Commit,
  { commits }: Overview,
): Promise<Pick<Milestone, "smoke" | "culprit">> {
  const { checker, repo, state, milestone, emit } = session;
  const smoke = (commit: Commit): Promise<ScriptRun | undefined> =>
    checker.smoke({ commit, approved: commit.id, owner: WHOLE, purpose: "smoke" });
  const passes = async (commit: Commit | undefined): Promise<boolean> =>
    commit !== undefined && (await smoke(commit))?.result === "passed";
  if (session.scripts.has(scriptPath("smoke"))) emit({ type: "step", id: "Smoke", step: "smoke" });
  try {
    const run = await smoke(tip);
    if (!run || run.result === "passed") return { smoke: run ? "passed" : "none", culprit: undefined };
    if (await passes(tip)) {
      reportFlake(session, "smoke test", tip);
      return { smoke: "passed", culprit: undefined };
    }
    const output = excerpt(run.output, 2500);
    record(state.progress, WHOLE, "The smoke test is red.", { red: [output, ...run.denials()].join("\n") });
    if (!(await passes(await readCommit(repo.git, milestone.base))))
      return { smoke: "failed-on-base", culprit: undefined };

    let [green, red] = [-1, commits.length - 1];
    while (red - green > 1) {
      const middle = Math.floor((green + red) / 2);
      if (await passes(commits[middle])) green = middle;
      else red = middle;
    }
    const culprit = commits[red] ?? tip;
    openRepair(session, culprit, output);
    return { smoke: "failed", culprit: culprit.id };
  } finally {
    emit({ type: "idle", id: "Smoke" });
  }
}

function openRepair({ state, emit }: Session, culprit: Commit, output: string): void {
  const repairs = state.plan.all().filter((task) => task.repairs);
  if (repairs.length >= MAX_REPAIRS || repairs.some((task) => task.repairs === culprit.id)) return;
  const { subject, issue } = parseMessage(culprit.message);
  const id = freeTaskId(state);
  const title = `Repair the smoke test, which ${shortId(culprit.id)} broke`;
  state.plan.put(id, {
    title,
    state: "pending",
    issue,
    kind: "bug",
    problem: `loop/smoke.sh passes before commit ${culprit.id} ("${subject}") and fails from it on, although the gate is green. Its output:\n\n${output}`,
    acceptance: ["loop/smoke.sh passes.", "A test covers what broke.", "What that commit fixed stays fixed."],
    repairs: culprit.id,
  });
  record(state.progress, id, "Opened by close-out.", { title });
  emit({ type: "planned", id, issue, title });
}
