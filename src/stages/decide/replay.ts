import { allOf } from "../../config/all-of.ts";
import { LoopError } from "../../config/errors.ts";
import { oneLine } from "../../firewall/text.ts";
import { type Commit, shortId } from "../../git/commits.ts";
import { fingerprintOf, readDiff } from "../../git/diff.ts";
import { parseMessage, trailerValues } from "../../git/message.ts";
import { rebaseTree } from "../../git/store.ts";
import type { Task } from "../../state/plan.ts";
import { record, WHOLE } from "../../state/progress.ts";
import { excerpt } from "../../verify/output.ts";
import { gatePatiently } from "../build/gates.ts";
import type { Session } from "../session/session.ts";

/** A task whose commit did not survive the replay. */
export interface Ejected {
  task: Task;
  commit: Commit;
  reason: string;
}

export interface Replayed {
  tip: Commit;
  ejected: Ejected[];
}

/**
 * Copies commits onto another parent and gates every copy. No ref moves. A task's commit that fails is left out, since
 * it can be built again; a person's cannot, so its failure throws.
 */
export async function replay(session: Session, commits: Commit[], onto: Commit): Promise<Replayed> {
  const { copies, fault } = await copyAll(session, commits, onto);
  const runs = await allOf(
    ...copies.map((copy) => gatePatiently(session, taskOf(session, copy)?.id ?? WHOLE, copy, "replay-gate")),
  );
  const red = runs.find((run) => run.result !== "passed");
  const good = red ? runs.indexOf(red) : copies.length;
  for (const [at, copy] of copies.slice(0, good).entries()) {
    const id = taskOf(session, copy)?.id;
    const gate = excerpt(runs[at]?.output ?? "", 1000);
    if (id) record(session.state.progress, id, `Gated again as ${shortId(copy.id)}.`, { gate });
  }
  const tip = copies[good - 1] ?? onto;
  const commit = commits[good];
  if (!commit) return { tip, ejected: [] };

  const reason = red ? `no longer passes the gate:\n${excerpt(red.output, 2500)}` : `no longer applies: ${fault}.`;
  const task = taskOf(session, commit);
  if (!task) {
    throw new LoopError(
      `${shortId(commit.id)} ("${oneLine(parseMessage(commit.message).subject, 100)}") is a person's commit, and ${reason}\n` +
        `${session.milestone.branch} is unchanged. Amend or remove that commit, and try again.`,
    );
  }
  const rest = await replay(session, commits.slice(good + 1), tip);
  return { tip: rest.tip, ejected: [{ task, commit, reason }, ...rest.ejected] };
}

/** Stops at the first commit that does not apply. */
async function copyAll(
  session: Session,
  commits: Commit[],
  onto: Commit,
): Promise<{ copies: Commit[]; fault?: string }> {
  const { store, repo } = session;
  const fingerprint = async (from: string, to: string): Promise<string> =>
    fingerprintOf(await readDiff(store.git, from, to));
  const copies: Commit[] = [];
  for (const commit of commits) {
    const parent = copies.at(-1) ?? onto;
    const rebased = await rebaseTree(store, commit, parent);
    if (rebased.kind === "conflict")
      return { copies, fault: `it conflicts in ${oneLine(rebased.paths.join(", "), 300)}` };
    const isSame = async (): Promise<boolean> =>
      (await fingerprint(commit.parent, commit.id)) === (await fingerprint(parent.id, rebased.tree));
    if (taskOf(session, commit) && !(await isSame()))
      return { copies, fault: "it would not be the diff that was reviewed" };

    const author = await repo.git.text(["log", "-1", "--date=raw", "--format=%an%n%ae%n%ad", commit.id, "--"]);
    const [name = "", email = "", date = ""] = author.split("\n");
    const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
    copies.push(await session.commit({ tree: rebased.tree, parent: parent.id, message: commit.message }, env));
  }
  return { copies };
}

/** A commit that a person squashed from several, or whose task is gone from the plan, counts as theirs. */
function taskOf({ state, milestone }: Session, { message }: Commit): Task | undefined {
  const [id = "", ...more] = trailerValues(message, "Task");
  const isOwn = more.length === 0 && trailerValues(message, "Milestone").every((name) => name === milestone.name);
  return isOwn ? state.plan.get(id) : undefined;
}
