import { readTip } from "../git/branch.ts";
import { encodeBytes } from "../git/bytes.ts";
import { fingerprintOf, readDiff } from "../git/diff.ts";
import { formatMessage } from "../git/message.ts";
import { editTree, readFile, writeBlob, writeCommit } from "../git/store.ts";
import { taskRef } from "../state/plan.ts";
import { record } from "../state/progress.ts";
import { freeTaskId } from "../state/state.ts";
import { withStore } from "../verify/scratch.ts";
import { ensureMilestone, type Project } from "./milestone.ts";

export interface Proposal {
  subject: string;
  why: string;
  /** The new text of each file, given the commit that the change will stand on. */
  edit(tip: string): Promise<Map<string, string>>;
}

/**
 * Makes a change of the runner's own a held task. Once approved, it is reviewed and gated like any other.
 * Gives the task's id, or undefined when there is nothing to change.
 */
export async function proposeChange(project: Project, { subject, why, edit }: Proposal): Promise<string | undefined> {
  const { repo, state } = project;
  const milestone = await ensureMilestone(project);
  const tip = await readTip(repo, milestone.branch);
  const files = await edit(tip.id);
  return withStore(repo, async (store) => {
    const entries = [...files].map(async ([path, text]) => ({
      path,
      mode: (await readFile(store, tip.tree, path))?.mode ?? "100644",
      id: await writeBlob(store, encodeBytes(text)),
    }));
    const tree = await editTree(store, tip.tree, await Promise.all(entries));
    if (tree === tip.tree) return undefined;
    const changes = await readDiff(store.git, tip.id, tree);
    const fingerprint = fingerprintOf(changes);
    const same = state.plan.all().find((task) => task.fingerprint === fingerprint && task.state !== "dropped");
    if (same) return same.id;

    const id = freeTaskId(state);
    const message = formatMessage({ subject, why, milestone: milestone.name, task: id, undo: [] });
    const candidate = await writeCommit(store, { tree, parent: tip.id, message });
    await repo.git.text(["update-ref", taskRef(milestone.name, id), candidate.id]);
    const paths = changes.map((change) => change.path);
    state.plan.put(id, {
      title: subject,
      state: "held",
      reasons: [`It changes ${paths.join(", ")}.`],
      files: paths,
      kind: "chore",
      trusted: true,
      problem: why,
      acceptance: ["The change does what the problem describes, and nothing else."],
      warned: true,
      candidate: candidate.id,
      fingerprint,
    });
    record(state.progress, id, "Proposed by the runner, with no model.", { title: subject });
    return id;
  });
}
