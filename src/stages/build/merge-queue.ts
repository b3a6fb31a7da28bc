import pLimit from "p-limit";
import { allOf } from "../../config/all-of.ts";
import { moveBranch, readTip } from "../../git/branch.ts";
import type { FileChange } from "../../git/change.ts";
import { isSameDiff } from "../../git/changelog.ts";
import type { Commit } from "../../git/commits.ts";
import { readDiff } from "../../git/diff.ts";
import { rebaseTree } from "../../git/store.ts";
import type { Task } from "../../state/plan.ts";
import { excerpt } from "../../verify/output.ts";
import { isStillNeeded } from "../../verify/replay.ts";
import type { Session } from "../session/session.ts";
import { gatePatiently } from "./gates.ts";
import type { AttemptEnd, Failed } from "./settle.ts";
import type { Passed } from "./vet.ts";
import { whyWithdrawn } from "./withdrawal.ts";

const COVERED = 'If they have fixed it, keep only your test, and give "undo" edits that take their fix out.';

export interface MergeQueue {
  land(task: Task, passed: Passed): Promise<AttemptEnd>;
}

/** A candidate on top of one particular parent. It is thrown away when anything ahead of it changes. */
interface Bet {
  parent: string;
  commit?: Commit;
  result?: Extract<AttemptEnd, { kind: "landed" | "failed" }>;
  cancel: AbortController;
  gated: Promise<void>;
}

interface Entry {
  task: Task;
  passed: Passed;
  bet?: Bet;
  resolve(end: AttemptEnd): void;
  reject(error: unknown): void;
}

/**
 * Gates each candidate on top of those ahead of it, all at once, betting that they will land. So the branch only ever
 * moves to a commit whose exact tree passed, and a failure ejects only its own task.
 */
export function createMergeQueue(session: Session): MergeQueue {
  const { repo, milestone } = session;
  const entries: Entry[] = [];
  const oneAtATime = pLimit(1);

  const advance = (): void => {
    void oneAtATime(async () => {
      if (entries.length > 0) await restack(await settleFront());
    }).catch(abandon);
  };

  /** Lands or ejects the entries whose bet stands on the real tip and is decided. Returns the tip. */
  const settleFront = async (): Promise<Commit> => {
    let tip = await readTip(repo, milestone.branch);
    for (let [entry] = entries; entry?.bet?.result && entry.bet.parent === tip.id; [entry] = entries) {
      const { result } = entry.bet;
      const reason = await whyWithdrawn(session, entry.task.id);
      session.signal.throwIfAborted();
      if (!reason && result.kind === "landed") {
        if (!(await moveBranch(repo, milestone.branch, tip.id, result.commit.id)))
          return readTip(repo, milestone.branch);
        tip = result.commit;
      }
      entries.shift();
      entry.resolve(reason ? { kind: "withdrawn", reason } : result);
    }
    return tip;
  };

  const restack = async (tip: Commit): Promise<void> => {
    let parent = tip;
    for (const entry of [...entries]) {
      if (entry.bet?.parent !== parent.id) {
        await withdrawBet(entry);
        entry.bet = await placeBet(session, entry, parent, advance, abandon);
      }
      // A failure may be the fault of one ahead, so it keeps its place; but nobody builds on it.
      if (entry.bet.commit && entry.bet.result?.kind !== "failed") parent = entry.bet.commit;
    }
  };

  const abandon = (error: unknown): void => {
    void oneAtATime(async () => {
      const left = entries.splice(0);
      await Promise.all(left.map(withdrawBet));
      for (const entry of left) entry.reject(error);
    });
  };

  return {
    land: (task, passed) =>
      new Promise((resolve, reject) => {
        session.emit({ type: "step", id: task.id, step: "gate" });
        entries.push({ task, passed, resolve, reject });
        advance();
      }),
  };
}

async function withdrawBet({ bet }: Entry): Promise<void> {
  bet?.cancel.abort();
  await bet?.gated;
}

async function placeBet(
  session: Session,
  { task, passed }: Entry,
  parent: Commit,
  onResult: () => void,
  onError: (error: unknown) => void,
): Promise<Bet> {
  const bet: Bet = { parent: parent.id, cancel: new AbortController(), gated: Promise.resolve() };
  const rebased = await rebase(session, passed, parent);
  if ("kind" in rebased) {
    onResult();
    return { ...bet, result: rebased };
  }
  const { commit } = rebased;
  bet.commit = commit;
  const cancel = bet.cancel.signal;
  const isRebased = parent.id !== passed.candidate.parent;
  bet.gated = allOf(
    gatePatiently(session, task.id, commit, "gate", cancel),
    !isRebased || isStillNeeded(session, { ...rebased, approved: commit.id, owner: task.id, cancel }),
  ).then(([run, isNeeded]) => {
    if (cancel.aborted) return;
    const where = isRebased ? " on top of the changes that landed meanwhile" : "";
    if (run.result !== "passed")
      bet.result = { kind: "failed", reason: `The gate is red${where}:\n${excerpt(run.output, 2500)}` };
    else if (!isNeeded)
      bet.result = { kind: "failed", conflicts: [], reason: `Its proof no longer holds${where}. ${COVERED}` };
    else bet.result = { kind: "landed", commit, changes: passed.changes, gateOutput: excerpt(run.output, 1000) };
    onResult();
  }, onError);
  return bet;
}

/** The same diff on another parent, as a commit in the user's name. */
export async function rebase(
  { store, commit }: Pick<Session, "store" | "commit">,
  { candidate, changes }: Pick<Passed, "candidate" | "changes">,
  parent: Commit,
): Promise<{ commit: Commit; changes: FileChange[] } | Failed> {
  const conflict = (paths: string[]): Failed => ({
    kind: "failed",
    conflicts: paths.slice(0, 20),
    reason: `It conflicts with a change that landed meanwhile, in ${paths.slice(0, 20).join(", ")}.`,
  });
  const rebased = await rebaseTree(store, candidate, parent);
  if (rebased.kind === "conflict") return conflict(rebased.paths);
  const isMoved = candidate.parent !== parent.id;
  const now = isMoved ? await readDiff(store.git, parent.id, rebased.tree, changes) : changes;
  // A clean merge can still follow a rename or swallow a hunk, and then it is not the diff that was vetted.
  if (isMoved && !isSameDiff(changes, now)) return conflict(changes.map((change) => change.path));
  return { commit: await commit({ tree: rebased.tree, parent: parent.id, message: candidate.message }), changes: now };
}
