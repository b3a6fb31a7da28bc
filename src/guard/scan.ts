import { messageOf } from "../config/errors.ts";
import { findCommit } from "../git/repo.ts";
import type { Check, GuardClass, Subject } from "./check.ts";
import { staleActions, unpinnedActions } from "./checks/actions.ts";
import { packageSafety } from "./checks/packages.ts";
import { protectedPaths } from "./checks/protected.ts";
import { branchRules } from "./checks/rules.ts";
import { secrets } from "./checks/secrets.ts";
import { actionlint, zizmor } from "./checks/workflows.ts";
import { type Run, recordRun, restart } from "./compare.ts";
import { defaultTip, type Site, type Tip } from "./site.ts";
import {
  type CheckRecord,
  changeGuardState,
  type Finding,
  type GuardState,
  type KnownFinding,
  readGuardState,
} from "./state.ts";
import { treeAt } from "./tree.ts";

const CHECKS: Check[] = [
  zizmor,
  actionlint,
  unpinnedActions,
  staleActions,
  branchRules,
  protectedPaths,
  secrets,
  packageSafety,
];

export interface CheckResult {
  name: string;
  class: GuardClass;
  status: "clean" | "findings" | "not-run" | "broken";
  detail?: string;
}

export interface Scan extends Tip {
  baseline: GuardState["baseline"] & { isNew: boolean };
  checks: CheckResult[];
  /** Everything new since the baseline that nobody has acknowledged. */
  findings: Finding[];
  known: KnownFinding[];
}

export interface ScanOptions {
  /** The default is the default branch. */
  tip?: Tip;
  /** Accept all that is there now, but for secrets. The first scan does so anyway. */
  baseline?: boolean;
  /** Run even the checks whose inputs seem unchanged. */
  fresh?: boolean;
}

/** Compares a commit with the baseline, and keeps what is new in `.loop/guard.json`. */
export async function scanRepository(site: Site, options: ScanOptions = {}): Promise<Scan> {
  const { root } = site.repo;
  const { ref, commit } = options.tip ?? (await defaultTip(site));
  const stored = readGuardState(root);
  const isNew = !stored || Boolean(options.baseline);
  const before = isNew ? restart(stored, commit) : stored;
  const subject = { ...site, ref, tree: treeAt(site, commit), baselineCommit: before.baseline.commit };
  const runs = await Promise.all(
    CHECKS.map((check) => runCheck(check, subject, before.checks[check.name], options.fresh)),
  );
  site.signal?.throwIfAborted();

  const state = changeGuardState(root, (current) => {
    const next = isNew || !current ? restart(current, commit) : current;
    for (const run of runs) if (run) recordRun(next, run);
    return next;
  });
  return {
    ref,
    commit,
    baseline: { ...state.baseline, isNew },
    checks: CHECKS.map((check) => resultOf(check, state)),
    findings: state.waiting,
    known: state.known,
  };
}

/** Undefined when the last outcome still holds. */
async function runCheck(check: Check, subject: Subject, last?: CheckRecord, isFresh = false): Promise<Run | undefined> {
  const { tree, ref, baselineCommit, repo } = subject;
  const stamp = `${ref} ${tree.commit} ${check.stamp?.(subject) ?? ""}`;
  try {
    const holds = !isFresh && last?.stamp === stamp && last.status !== "broken";
    if (holds && !(last.status === "ran" && (await check.isLive?.(subject)))) return undefined;
    if (check.finds === "event" || last?.hasBaseline)
      return { check, stamp, outcome: await check.run(subject, last?.memo) };
    if (tree.commit === baselineCommit) {
      const outcome = await check.run(subject, undefined);
      return { check, stamp, outcome, atBaseline: outcome };
    }
    // The check could not run when the baseline was taken, so it first looks back. What it cannot see there is new.
    const atBaseline = await findCommit(repo.git, baselineCommit)
      .then((found) => (found ? check.run({ ...subject, tree: treeAt(subject, found) }, undefined) : undefined))
      .catch(() => undefined);
    return { check, stamp, atBaseline, outcome: await check.run(subject, atBaseline?.memo) };
  } catch (error) {
    return { check, stamp, outcome: { status: "broken", detail: messageOf(error) } };
  }
}

function resultOf(check: Check, { checks, waiting }: GuardState): CheckResult {
  const { status, detail } = checks[check.name] ?? {};
  const ran = waiting.some((finding) => finding.check === check.name) ? "findings" : "clean";
  return {
    name: check.name,
    class: check.class,
    status: status === "ran" ? ran : status === "broken" ? status : "not-run",
    detail,
  };
}
