import { allOf } from "../../config/all-of.ts";
import { oneLine, quoteData } from "../../firewall/text.ts";
import { readTip } from "../../git/branch.ts";
import type { Commit } from "../../git/commits.ts";
import { readOverview } from "../../state/overview.ts";
import type { Milestone, Task } from "../../state/plan.ts";
import { record, WHOLE } from "../../state/progress.ts";
import { excerpt } from "../../verify/output.ts";
import { gatePatiently } from "../build/gates.ts";
import { readVerdict } from "../build/review.ts";
import { insist } from "../session/insist.ts";
import type { Session } from "../session/session.ts";
import { describeCloseOut } from "./report.ts";
import { checkSmoke } from "./smoke.ts";

const TASKS_PER_JUDGE = 25;

/** Checks the branch as a whole: the gate and the smoke test on a fresh checkout, and acceptance by a judge. */
export async function closeOut(session: Session): Promise<void> {
  const { repo, state, emit } = session;
  const overview = await readOverview(repo, state);
  if (overview.closeOut === "passed") return;
  const tip = await readTip(repo, session.milestone.branch);
  const landed = overview.tasks.filter((task) => task.state === "landed");
  const last = overview.milestone;
  emit({ type: "stage", stage: "close-out", total: landed.length });

  // Asking again about the same code would only be fishing for another answer.
  const isJudged = last.closedAt === tip.id && last.judge !== undefined && last.judge !== "failed";
  const [gate, smoke, verdict] = await allOf(
    gatePatiently(session, WHOLE, tip, "final-gate"),
    checkSmoke(session, tip, overview),
    isJudged ? { judge: last.judge, findings: last.findings } : judge(session, tip, landed),
  );
  const results = {
    closedAt: tip.id,
    gate: gate.result === "passed" ? ("passed" as const) : ("failed" as const),
    ...smoke,
    ...verdict,
  };
  state.plan.setHead(results);
  const detail = describeCloseOut(results).join(" ");
  record(state.progress, WHOLE, `Closed out. ${detail}`, { gate: excerpt(gate.output, 1500) });
  emit({ type: "closed-out", passed: (await readOverview(repo, state)).closeOut === "passed", detail });
}

async function judge(session: Session, tip: Commit, tasks: Task[]): Promise<Pick<Milestone, "judge" | "findings">> {
  const batches = Array.from({ length: Math.ceil(tasks.length / TASKS_PER_JUDGE) }, (_, at) =>
    tasks.slice(at * TASKS_PER_JUDGE, (at + 1) * TASKS_PER_JUDGE),
  );
  const describe = ({ id, title, files, acceptance }: Task): string =>
    quoteData(id, `${title}\nChanged: ${files.join(", ")}\nAcceptance:\n- ${acceptance.join("\n- ")}`);
  const answers = await allOf(
    ...batches.map((batch) =>
      session.slots(() =>
        session.view(tip, (dir) =>
          insist(session, { id: WHOLE, role: "judge", parts: batch.map(describe), dir, subject: {} }),
        ),
      ),
    ),
  );
  const verdicts = answers.map((answer) =>
    answer.kind === "replied"
      ? readVerdict(answer.reply, session.redact)
      : { verdict: undefined, findings: [oneLine(answer.reason, 300)] },
  );
  const findings = verdicts.flatMap((each) => each.findings);
  if (verdicts.some(({ verdict }) => verdict === "block")) return { judge: "blocked", findings };
  return { judge: verdicts.every(({ verdict }) => verdict) ? "passed" : "failed", findings };
}
