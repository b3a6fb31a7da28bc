import { LoopError } from "../../config/errors.ts";
import { oneLine } from "../../firewall/text.ts";
import { requireCleanCheckout } from "../../git/branch.ts";
import { type Commit, listCommits, readCommit, shortId } from "../../git/commits.ts";
import { parseMessage, trailerValues } from "../../git/message.ts";
import { findDefaultBranch, isAncestor } from "../../git/repo.ts";
import { readOverview } from "../../state/overview.ts";
import type { Task } from "../../state/plan.ts";
import { issueId } from "../../state/triage.ts";
import type { Project } from "../milestone.ts";
import { normalizeId, SHELL_HINT } from "./choose.ts";

/** A task's commit in its place on the branch. */
export interface Landed {
  task: Task;
  commit: Commit;
  parent: Commit;
  later: Commit[];
  tip: string;
}

/** The task that `T2`, or its issue's number, names. */
export function findTask(tasks: Task[], word: string | undefined): Task {
  if (!word?.trim()) throw new LoopError(`Name a task, such as T2; maintainer-loop status lists them. ${SHELL_HINT}`);
  const id = normalizeId(word);
  const named = tasks.filter((task) => task.id === id || (task.issue && issueId(task.issue) === id));
  const living = named.filter((task) => task.state !== "dropped");
  if (living.length > 1)
    throw new LoopError(`${id} has several tasks: ${living.map((task) => task.id).join(", ")}. Name one.`);
  const task = living[0] ?? named.at(-1);
  if (!task) {
    const ids = oneLine(tasks.map((each) => each.id).join(", "), 200) || "none";
    throw new LoopError(`This milestone has no task ${id}. It has ${ids}. See them: maintainer-loop status`);
  }
  return task;
}

/** Finds a task's commit, and refuses unless the history from there on may be rewritten. */
export async function findRewritable(project: Project, id: string): Promise<Landed> {
  const { repo, state } = project;
  const { tasks, commits, tip, milestone } = await readOverview(repo, state);
  const task = findTask(tasks, id);
  const at = commits.findIndex((each) => each.id === task.commit);
  const commit = commits[at];
  const parent = commit && (await readCommit(repo.git, commit.parent));
  if (!commit || !parent || !tip) {
    const advice = task.state === "held" ? ` To send it back: maintainer-loop deny ${id} --reason "..."` : "";
    throw new LoopError(`${id} is ${task.state}, and has no commit on ${milestone.branch}.${advice}`);
  }

  const sharing = trailerValues(commit.message, "Task").filter((other) => other !== id);
  if (sharing.length > 0)
    throw new LoopError(`${id} shares the commit ${shortId(commit.id)} with ${sharing.join(", ")}. Split it first.`);
  const merge = await repo.git.text(["rev-list", "-1", "--merges", "--first-parent", `${parent.id}..${tip}`]);
  if (merge) {
    throw new LoopError(
      `${milestone.branch} has a merge after ${id}, ${shortId(merge)}, and merges are not replayed. ` +
        `Rebase the branch into a straight line first, or undo ${id} with: git revert ${shortId(commit.id)}`,
    );
  }
  await requireUnshared(project, commit);
  await requireCleanCheckout(repo, milestone.branch);
  return { task, commit, parent, later: commits.slice(at + 1), tip };
}

export async function requireUnshared({ repo, config }: Project, { id, message }: Commit): Promise<void> {
  // `publish --per-issue` pushes rebased copies, which keep the message.
  const pushed = await listCommits(repo.git, ["--remotes=*/loop/*", `^${id}^`]);
  const copy = pushed.find((commit) => parseMessage(message).task && commit.message === message)?.id ?? id;
  const listing = ["for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "--contains", copy, "refs/remotes/"];
  const remote = await repo.git.text(listing);
  const trunk = await findDefaultBranch(repo, config.defaultBranch);
  if (!remote && !(await isAncestor(repo.git, id, trunk.commit))) return;
  throw new LoopError(
    `${shortId(id)} is already ${remote ? `pushed, to ${remote}` : `merged into ${trunk.name}`}, so it is not rewritten. ` +
      `Change it with a new commit: maintainer-loop add "<text>", or git revert ${shortId(id)}`,
  );
}
