import { EXIT, LoopError } from "../../config/errors.ts";
import { type Commit, type Committer, listCommits, openCommitter, readCommit, shortId } from "../../git/commits.ts";
import { fingerprintOf, readDiff } from "../../git/diff.ts";
import { parseMessage } from "../../git/message.ts";
import type { Overview } from "../../state/overview.ts";
import type { Task } from "../../state/plan.ts";
import { createChecker } from "../../verify/checker.ts";
import { excerpt } from "../../verify/output.ts";
import type { Judging } from "../../verify/proof.ts";
import type { Workshop } from "../../verify/workshop.ts";
import { rebase } from "../build/merge-queue.ts";

/** A branch to publish. `commits` are the milestone's own among those that lead to `tip`. */
export interface Branch {
  name: string;
  tip: string;
  commits: Commit[];
}

type Group = Branch & { originals: Commit[] };

interface Context extends Judging {
  overview: Overview;
  base: Commit;
  commit: Committer;
  /** Where a branch stood when it was last published. */
  publishedAt(name: string): Promise<string | undefined>;
}

/**
 * One branch for each fix that stands alone. A fix joins those that it follows in the plan, and those without which it
 * does not apply or its gate is red. A published branch is only ever added to, so a repeat changes nothing.
 */
export async function splitByIssue(
  workshop: Workshop,
  overview: Overview,
  commits: Commit[],
  publishedAt: Context["publishedAt"],
): Promise<Branch[]> {
  const { repo } = workshop;
  const base = commits[0] && (await readCommit(repo.git, commits[0].parent));
  if (!base) return [];
  if (await repo.git.text(["rev-list", "--merges", `${base.id}..${overview.tip}`])) {
    throw new LoopError(
      `${overview.milestone.branch} has a merge, so it cannot be split. Rebase it, or publish it whole.`,
    );
  }
  const [checker, commit] = [createChecker(workshop, base), await openCommitter(repo, base)];
  const context = { ...workshop, checker, overview, base, commit, publishedAt };

  let groups: Group[] = [];
  for (const next of commits) {
    let failure: string | undefined;
    for (const joined of await companiesFor(context, next, groups)) {
      const originals = commits.filter(
        (each) => each === next || joined.some((group) => group.originals.includes(each)),
      );
      const group = await stack(context, originals);
      failure = typeof group === "string" ? group : undefined;
      if (typeof group === "string") continue;
      groups = [...groups.filter((other) => !joined.includes(other)), group];
      break;
    }
    if (failure) {
      const advice = "Nothing was published. Publish the branch whole, without --per-issue.";
      throw new LoopError(`${shortId(next.id)} fits on no branch. ${failure}\n${advice}`, EXIT.workLeft);
    }
  }
  return groups;
}

/** The sets of earlier groups to try a commit with, the smallest first. */
async function companiesFor(context: Context, next: Commit, groups: Group[]): Promise<Group[][]> {
  const needed: Group[] = [];
  for (const group of groups) {
    const isThere = (await publishedOn(context, group.name)).some(({ message }) => message === next.message);
    if (isThere || group.originals.some((earlier) => follows(context.overview, next, earlier))) needed.push(group);
  }
  const others = groups.filter((group) => !needed.includes(group)).reverse();
  return [needed, ...others.map((other) => [...needed, other]), ...(others.length > 1 ? [groups] : [])];
}

function follows({ tasks }: Overview, later: Commit, earlier: Commit): boolean {
  const [task, other] = [later, earlier].map(({ id }): Task | undefined => tasks.find(({ commit }) => commit === id));
  if (!task || !other) return false;
  return task.after.includes(other.id) || task.repairs === earlier.id || (!!task.issue && task.issue === other.issue);
}

/** These commits on the base, each of them gated there, or the reason why that fails. */
async function stack(context: Context, originals: Commit[]): Promise<Group | string> {
  const { store, checker, base } = context;
  const name = nameOf(context.overview, originals[0] ?? base);
  const published = await publishedOn(context, name);
  const commits: Commit[] = [];
  let tip = published.at(-1) ?? base;
  for (const original of originals) {
    const changes = await readDiff(store.git, original.parent, original.id);
    const fingerprint = fingerprintOf(changes);
    const twin = published.find(({ message }) => message === original.message);
    if (twin && fingerprintOf(await readDiff(store.git, twin.parent, twin.id)) === fingerprint) {
      commits.push(twin);
      continue;
    }
    const env = await identityOf(context, original);
    const commit: Committer = async (draft) =>
      draft.parent === original.parent ? original : context.commit(draft, env);
    const moved = await rebase({ store, commit }, { candidate: original, changes }, tip);
    if ("kind" in moved) return `It does not apply to ${name}, in ${moved.conflicts?.join(", ")}.`;
    tip = moved.commit;
    const gate = await checker.patientGate({ commit: tip, approved: tip.id, owner: name, purpose: "gate" });
    if (gate.result !== "passed") return `The gate is red on ${name}:\n${excerpt(gate.output, 2500)}`;
    commits.push(tip);
  }
  return { name, tip: tip.id, commits, originals };
}

async function publishedOn({ store, base, publishedAt }: Context, name: string): Promise<Commit[]> {
  const tip = await publishedAt(name);
  return tip ? listCommits(store.git, ["--first-parent", `${base.id}..${tip}`]) : [];
}

function nameOf({ milestone }: Overview, { id, message }: Commit): string {
  const { issue, task } = parseMessage(message);
  return `${milestone.branch}-${issue ? `issue-${issue}` : (task?.match(/^T\d+$/)?.[0] ?? shortId(id))}`;
}

/** With the original's names and times, the same copy has the same id. */
async function identityOf({ store }: Context, { id }: Commit): Promise<Record<string, string>> {
  const names = ["AUTHOR", "COMMITTER"].flatMap((who) => ["NAME", "EMAIL", "DATE"].map((part) => `GIT_${who}_${part}`));
  const values = (await store.git.text(["log", "-1", "--format=%an%n%ae%n%aI%n%cn%n%ce%n%cI", id])).split("\n");
  return Object.fromEntries(names.map((name, at) => [name, values[at] ?? ""]));
}
