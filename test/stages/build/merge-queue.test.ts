import { expect, test } from "vitest";
import { moveBranch } from "../../../src/git/branch.ts";
import { openCommitter, readCommit } from "../../../src/git/commits.ts";
import { createMergeQueue } from "../../../src/stages/build/merge-queue.ts";
import { withJudging } from "../../verify/rig.ts";

test("a commit that a person adds just before the swap is kept, and the candidate is gated again on top of it", () =>
  withJudging({ "src/v.sh": "V=0\n", "test/ok.sh": "true\n" }, async (judging, claim) => {
    const { repo } = judging;
    const theirs = await claim({ "NOTES.md": "Mine.\n" });
    const ours = await claim({ "src/v.sh": "V=1\n", "test/v.sh": '. src/v.sh\n[ "$V" = 1 ]\n' });
    await repo.git.text(["branch", "loop/a", ours.approved]);
    const task: any = { id: "T1", issue: 1, state: "running" };
    // The tracker is asked between the gate and the swap.
    const head = () => moveBranch(repo, "loop/a", ours.approved, theirs.commit.id).then(() => ({ open: true }));
    const queue = createMergeQueue({
      ...judging,
      milestone: { branch: "loop/a" },
      commit: await openCommitter(repo, ours.commit),
      state: { plan: { get: () => task }, triage: { get: () => undefined } },
      tracker: { head },
      emit: () => {},
    });

    const end = await queue.land(task, { ...ours, candidate: ours.commit });
    expect(end).toMatchObject({ kind: "landed", commit: { parent: theirs.commit.id } });
    expect(end).toMatchObject({ commit: { id: (await readCommit(repo.git, "loop/a"))?.id } });
  }));
