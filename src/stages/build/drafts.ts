import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { removeTree } from "../../config/remove-tree.ts";
import { writeText } from "../../config/text-file.ts";
import { type Checkout, checkoutAt } from "../../git/checkout.ts";
import { type Commit, readCommit } from "../../git/commits.ts";
import { readPatch } from "../../git/diff.ts";
import { type Snapshot, takeSnapshot } from "../../git/snapshot.ts";
import { rebaseTree, writeCommit } from "../../git/store.ts";
import type { Loan } from "../../sandbox/sandbox.ts";
import { taskRef } from "../../state/plan.ts";
import { record } from "../../state/progress.ts";
import { abandonedScratch, UNSAVED, unsavedWorkspaces } from "../../verify/scratch.ts";
import { installMissingScripts, untouchedScripts } from "../../verify/scripts.ts";
import type { Session } from "../session/session.ts";

/** All that it takes to save a builder's work, also for a later process. */
interface Origin {
  task: string;
  parent: string;
  /** The tree that the builder was given. */
  start: string;
  lent: string[];
}

/** A builder's checkout of the tip, with its last draft applied. */
export interface Desk {
  checkout: Checkout;
  loan: Loan | undefined;
  origin: Origin;
  draft: { kind: "none" } | { kind: "applied" } | { kind: "conflicts"; patch: string };
}

export async function openDesk(
  { store, desks, repo, checker, scripts, milestone }: Session,
  task: string,
  tip: Commit,
): Promise<Desk> {
  const [kept, loan] = await Promise.all([readCommit(repo.git, taskRef(milestone.name, task)), checker.lend(tip.id)]);
  const rebased = kept && (await rebaseTree(store, kept, tip));
  const start = rebased?.kind === "clean" ? rebased.tree : tip.tree;
  const checkout = await desks.take({ id: tip.id, tree: start });
  installMissingScripts(checkout.dir, scripts);
  const origin = { task, parent: tip.id, start, lent: loan?.paths ?? [] };
  writeText(join(checkout.folder, UNSAVED), JSON.stringify(origin));

  if (kept && rebased?.kind === "conflict") {
    return {
      checkout,
      loan,
      origin,
      draft: { kind: "conflicts", patch: await readPatch(store.git, kept.parent, kept.id, 12_000) },
    };
  }
  return { checkout, loan, origin, draft: { kind: start === tip.tree ? "none" : "applied" } };
}

export type Saved = { kind: "saved"; commit: Commit; nestedRepos: string[] } | Extract<Snapshot, { kind: "unusable" }>;

/** Keeps what the builder left under the task's ref, as a candidate if it has a `message`, and gives up the checkout. */
export async function closeDesk(
  session: Session,
  { checkout, origin }: Pick<Desk, "checkout" | "origin">,
  message?: string,
): Promise<Saved> {
  const { store, repo, scripts, milestone } = session;
  const snapshot = await takeSnapshot(store, checkout, [...origin.lent, ...untouchedScripts(checkout.dir, scripts)]);
  let saved: Saved;
  if (snapshot.kind === "tree") {
    const commit = await writeCommit(store, {
      tree: snapshot.tree,
      parent: origin.parent,
      message: message ?? `Unverified draft of ${origin.task}\n`,
    });
    if (message || snapshot.tree !== origin.start)
      await repo.git.text(["update-ref", taskRef(milestone.name, origin.task), commit.id]);
    saved = { kind: "saved", commit, nestedRepos: snapshot.nestedRepos };
  } else saved = snapshot;
  rmSync(join(checkout.folder, UNSAVED));
  await session.desks.giveBack(checkout);
  return saved;
}

export async function discardDraft({ repo, milestone }: Session, task: string): Promise<void> {
  await repo.git.text(["update-ref", "-d", taskRef(milestone.name, task)]);
}

/** Saves the work of builders whose runner was killed, and removes all else that it left. */
export async function adoptDrafts(session: Session): Promise<void> {
  const { repo, state } = session;
  for (const scratch of abandonedScratch(repo)) {
    for (const folder of unsavedWorkspaces(scratch)) {
      const origin: Origin = JSON.parse(readFileSync(join(folder, UNSAVED), "utf8"));
      const task = state.plan.get(origin.task);
      if (task?.state !== "pending" || task.candidate || !(await readCommit(repo.git, origin.parent))) continue;
      const checkout = checkoutAt(folder);
      // A power cut leaves git's lock, which would make the draft unreadable.
      rmSync(`${checkout.index}.lock`, { force: true });
      const saved = await closeDesk(session, { checkout, origin });
      if (saved.kind === "saved" && saved.commit.tree !== origin.start) {
        record(state.progress, task.id, "Adopted the draft of an interrupted attempt, as unverified.");
      }
    }
    // The killed run's last git may still be writing there. The next run tries again.
    await removeTree(scratch).catch(() => {});
  }
}
