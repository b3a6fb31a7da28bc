import { LoopError } from "../../config/errors.ts";
import { readTip } from "../../git/branch.ts";
import { type Commit, shortId } from "../../git/commits.ts";
import { record, WHOLE } from "../../state/progress.ts";
import type { ScriptRun } from "../../verify/checker.ts";
import { excerpt } from "../../verify/output.ts";
import type { Session } from "../session/session.ts";

const UNLIKE_A_SHELL =
  "If it passes in your shell: here it gets only committed files, what loop/setup.sh left, an empty home, and the " +
  "variables, paths and hosts under `sandbox` in loop/config.yaml.";

/** Refuses to build on a commit whose gate is already red, because every task would be blamed for it. */
export async function requireGreenBase(session: Session): Promise<void> {
  const tip = await readTip(session.repo, session.milestone.branch);
  session.emit({ type: "step", id: "Base", step: "gate" });
  const run = await gatePatiently(session, WHOLE, tip, "base-gate").finally(() =>
    session.emit({ type: "idle", id: "Base" }),
  );
  if (run.result === "passed") return;
  const where = tip.id === session.milestone.base ? "the default branch" : session.milestone.branch;
  throw new LoopError(
    `${describeRedBase(run, tip)}\nNothing was built. Mend loop/gate.sh or loop/setup.sh, or commit a fix to ${where}, and run again.`,
  );
}

export function describeRedBase(run: ScriptRun, base: Commit): string {
  const denials = run.denials();
  return [
    `The gate is red on the base, ${shortId(base.id)}, in a fresh checkout:`,
    "",
    excerpt(run.output, 3000),
    "",
    ...(denials.length === 0 && run.result === "failed" ? [UNLIKE_A_SHELL] : denials),
  ].join("\n");
}

/** Gates a commit that has passed the policy, once more if it is red, and reports a flake. */
export async function gatePatiently(
  session: Session,
  owner: string,
  commit: Commit,
  purpose: string,
  cancel?: AbortSignal,
): Promise<ScriptRun> {
  const run = await session.checker.patientGate({ commit, approved: commit.id, owner, purpose, cancel });
  if (run.flaky) reportFlake(session, "gate", commit);
  return run;
}

export function reportFlake({ state, emit }: Session, what: "gate" | "smoke test", { tree }: Commit): void {
  const text = `The ${what} is flaky: it failed and then passed on the same tree, ${shortId(tree)}.`;
  record(state.progress, WHOLE, text);
  emit({ type: "notice", text });
}
