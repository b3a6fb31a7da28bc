import { relative } from "node:path";
import { loginSecrets } from "../../agents/login.ts";
import { LoopError } from "../../config/errors.ts";
import { admitIssue, screenText } from "../../firewall/inbound.ts";
import type { Suspect } from "../../firewall/screen.ts";
import { oneLine, printable } from "../../firewall/text.ts";
import type { Commit } from "../../git/commits.ts";
import { quotePath } from "../../git/patch.ts";
import { rebaseTree, type Store, writeCommit } from "../../git/store.ts";
import { findHugeCommit } from "../../git/weigh.ts";
import { NO_GITHUB, openSite } from "../../guard/site.ts";
import { treeAt } from "../../guard/tree.ts";
import { quarantine, quarantineFile } from "../../state/logs.ts";
import { createChecker } from "../../verify/checker.ts";
import { actionsIn, checkContribution, type Objection } from "../../verify/policy.ts";
import { type Replayed, replay } from "../../verify/replay.ts";
import { type Workshop, withWorkshop } from "../../verify/workshop.ts";
import type { Emit } from "../events.ts";
import type { Project } from "../milestone.ts";
import { type PullRequest, parsePullNumber, readPullRequest } from "./read.ts";
import { askReviewer, type Opinion } from "./reviewer.ts";

const MAX_GROWTH_BYTES = 1_000_000_000;

/** Its text is redacted, and holds nothing that the screen caught. */
export interface PullReport {
  number: number;
  title: string | null;
  author: string;
  head: string;
  base: string;
  clean: boolean;
  screen: { result: "clean" } | { result: "suspect"; reason: string; quarantine: string };
  conflicts: string[];
  policy: Pick<Objection, "kind" | "path" | "text">[];
  proof: { result: "red-green" | "pin" | "not-needed" | "unproven" | "failed"; detail: string };
  gate: { result: "passed" | "failed" | "failed-on-base"; output: string };
  review: Opinion;
}

/** Judges a pull request as it would be once merged. It needs no milestone and no lock, and writes to no tracker. */
export async function vetPullRequest(
  project: Project,
  given: string,
  signal: AbortSignal,
  emit: Emit,
): Promise<PullReport> {
  const { repo, config, state } = project;
  if (config.sandbox.kind === "none") {
    throw new LoopError("review runs a stranger's code, and sandbox.kind is none. Set it to auto in loop/config.yaml.");
  }
  const site = openSite(repo, config, signal);
  const github = await site.github();
  if (!github) throw new LoopError(`There is no pull request to read: ${NO_GITHUB} in loop/config.yaml.`);
  const pull = await readPullRequest(repo, github, parsePullNumber(given, github));
  const admission = admitIssue({ ...pull, comments: [] });
  const suspect = admission.kind === "suspect" ? admission : screenThread(pull);
  const secrets = [...github.secrets, ...loginSecrets(config)];

  return withWorkshop({ repo, config, secrets, signal }, async (workshop) => {
    const { store, rules, redact } = workshop;
    const id = `pull-${pull.number}`;
    if (suspect) quarantine(state, id, printable(redact(suspect.quote)));
    const { commit, conflicts } = await asOneCommit(store, pull);
    const checker = createChecker(workshop, pull.trunk);
    const replayed = await replay({ ...workshop, checker }, commit, pull.trunk.id);
    const workflows = await treeAt(site, pull.trunk.id).files(/(?:^\.github\/.*|(?:^|\/)action)\.ya?ml$/s);
    const knownActions = [...workflows.values()].flatMap(actionsIn);
    const objections = [...replayed.objections, ...checkContribution(replayed.claim.changes, { rules, knownActions })];

    const onBase = { commit: pull.base, approved: pull.trunk.id, owner: id, purpose: "base-gate" };
    const isBaseRed = !replayed.gate.passed && (await checker.gate(onBase)).result !== "passed";
    const review: Opinion =
      suspect || admission.kind === "suspect" || objections.some(({ effect }) => effect === "fail")
        ? { verdict: "not-asked", findings: [] }
        : await askReviewer({ ...workshop, state, emit }, { pull, description: admission.text, replayed, objections });
    const proof = weighProof(workshop, replayed);
    return {
      number: pull.number,
      title: suspect ? null : oneLine(redact(pull.title), 300),
      author: oneLine(pull.author, 100),
      head: pull.head.id,
      base: pull.base.id,
      clean:
        review.verdict.startsWith("pass") &&
        isProven(proof) &&
        replayed.gate.passed &&
        objections.length + conflicts.length === 0,
      screen: suspect
        ? { result: "suspect", reason: suspect.reason, quarantine: relative(repo.root, quarantineFile(state, id)) }
        : { result: "clean" },
      conflicts: conflicts.map((path) => redact(quotePath(path))),
      policy: objections.map(({ kind, path, text }) => ({ kind, path: path && redact(path), text: redact(text) })),
      proof,
      gate: {
        result: replayed.gate.passed ? "passed" : isBaseRed ? "failed-on-base" : "failed",
        output: replayed.gate.output,
      },
      review,
    };
  });
}

export function isProven({ result }: PullReport["proof"]): boolean {
  return result !== "unproven" && result !== "failed";
}

function screenThread({ comments, commits }: PullRequest): Suspect | undefined {
  for (const text of [...comments, ...commits.map(({ message }) => message)]) {
    const suspect = screenText(text);
    if (suspect) return suspect;
  }
  return undefined;
}

/** The whole change on top of its base. One that conflicts is judged where it branched off. */
async function asOneCommit(
  store: Store,
  { number, head, base, commits }: PullRequest,
): Promise<{ commit: Commit; conflicts: string[] }> {
  const parent = await store.git.maybe(["merge-base", base.id, head.id]);
  if (!parent)
    throw new LoopError(`#${number} shares no history with its base here. In a shallow clone: git fetch --unshallow`);
  if (await findHugeCommit(store.git, [head.id], parent, MAX_GROWTH_BYTES))
    throw new LoopError(
      `#${number} adds too many files, or over 1 GB, so it was not checked out. Do not check it out either.`,
    );
  // A lone commit's trailers may say how to prove it.
  const message = commits.length === 1 ? head.message : `Pull request ${number}\n`;
  const whole = await writeCommit(store, { tree: head.tree, parent, message });
  const merged = await rebaseTree(store, whole, base);
  if (merged.kind === "conflict") return { commit: whole, conflicts: merged.paths.length > 0 ? merged.paths : ["."] };
  if (merged.tree === base.tree)
    throw new LoopError(`#${number} would change nothing: its base has all of it already.`);
  return { commit: await writeCommit(store, { tree: merged.tree, parent: base.id, message }), conflicts: [] };
}

function weighProof({ rules }: Workshop, { proof, claim }: Replayed): PullReport["proof"] {
  if ("red" in proof) return { result: proof.kind, detail: proof.red };
  if (proof.kind === "failing") return { result: "failed", detail: proof.reason };
  const touchesSource = claim.changes.some(({ path, oldPath }) =>
    [path, oldPath].some((each) => rules.roleOf(each) === "source"),
  );
  return touchesSource
    ? { result: "unproven", detail: proof.reason }
    : { result: "not-needed", detail: "It changes no source code." };
}
