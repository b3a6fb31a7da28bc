import pLimit from "p-limit";
import { allOf } from "../config/all-of.ts";
import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { plural } from "../config/plural.ts";
import { oneLine, printable } from "../firewall/text.ts";
import { type Commit, listCommits, readCommit, shortId } from "../git/commits.ts";
import { findCommit, findDefaultBranch } from "../git/repo.ts";
import type { Project } from "../stages/milestone.ts";
import { findMilestone } from "../state/state.ts";
import { createChecker } from "../verify/checker.ts";
import { falseClaim, type Replayed, replay } from "../verify/replay.ts";
import { withWorkshop } from "../verify/workshop.ts";
import type { Input } from "./commands.ts";
import { watchInterrupts } from "./interrupts.ts";
import { print, printJson, table, tint } from "./print.ts";
import { openProject } from "./project.ts";

export async function verifyCommand({
  args: [range],
  json,
  trustManifests,
}: Input<{ json: boolean; trustManifests: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  const { commits, base, name } = await resolveRange(project, range);
  const rows = await withWorkshop({ ...project, signal: watchInterrupts() }, (workshop) => {
    const judging = { ...workshop, checker: createChecker(workshop, base) };
    const limit = pLimit(project.config.gateJobs);
    return allOf(
      ...commits.map((commit) =>
        limit(async () => rowOf(await replay(judging, commit, trustManifests ? commit.id : base.id), workshop.redact)),
      ),
    );
  });

  const ok = rows.every((row) => row.ok);
  if (json) printJson({ range: name, ok, commits: rows });
  else if (rows.length === 0)
    print(`0 commits in ${oneLine(name, 200)}, so nothing was checked. To name others: maintainer-loop verify <range>`);
  else printRows(rows, name, Boolean(trustManifests));
  return ok ? EXIT.finished : EXIT.workLeft;
}

/** `base` is the last commit that the range shares with the default branch: set-up runs on that code only. */
async function resolveRange(
  { repo, config, state }: Project,
  range: string | undefined,
): Promise<{ commits: Commit[]; base: Commit; name: string }> {
  const commitOf = async (revision: string): Promise<string> => {
    const id = await findCommit(repo.git, revision || "HEAD");
    if (!id)
      throw new LoopError(
        `${JSON.stringify(revision)} is not a commit here. Give a branch, or a range such as main..loop/sweep-1.`,
      );
    return id;
  };
  const milestone = range ? undefined : findMilestone(state);
  const written = range ?? (milestone ? `${shortId(milestone.base)}..${milestone.branch}` : "HEAD");
  const [left = "", right] = written.split(/\.{2,3}/);
  // A checkout in CI often has no local default branch, and then the range's own start has to serve.
  const trunk = await findDefaultBranch(repo, config.defaultBranch).catch((error) =>
    right === undefined ? Promise.reject(error) : undefined,
  );
  const from = right === undefined ? (trunk?.commit ?? "") : await commitOf(left);
  const to = await commitOf(right ?? left);
  const shared = await repo.git.maybe(["merge-base", "--octopus", from, to, ...(trunk ? [trunk.commit] : [])]);
  const base = shared && (await readCommit(repo.git, shared));
  if (!base) throw new LoopError(`The range ${written} has no base here. Fetch its history first.`);
  const commits = await listCommits(repo.git, ["--first-parent", `${from}..${to}`]);
  return {
    commits: commits.filter((commit) => commit.parent),
    base,
    name: right === undefined ? `${trunk?.name}..${left}` : written,
  };
}

interface Row {
  commit: string;
  subject: string;
  ok: boolean;
  policy: { kind: string; path?: string; text: string }[];
  claimed: string | null;
  proof: "red-green" | "pin" | "unproven" | "failed";
  gate: "passed" | "failed";
  failures: string[];
}

function rowOf(replayed: Replayed, redact: (text: string) => string): Row {
  const { claim, message, objections, proof, gate } = replayed;
  const claimed = falseClaim(replayed);
  const failures = [
    ...(claimed
      ? [`It claims ${claimed}. ${"reason" in proof ? proof.reason : `The replay shows ${proof.kind}.`}`]
      : []),
    ...(gate.passed ? [] : [`The gate is red:\n${gate.output}`]),
  ];
  return {
    commit: claim.commit.id,
    subject: redact(message.subject),
    ok: failures.length === 0,
    policy: objections.map(({ kind, path, text }) => ({ kind, path, text: redact(text) })),
    claimed: message.proof ?? null,
    proof: claimed ? "failed" : "red" in proof ? proof.kind : "unproven",
    gate: gate.passed ? "passed" : "failed",
    failures,
  };
}

function printRows(rows: Row[], range: string, trustManifests: boolean): void {
  const cells = rows.map((row) => [
    shortId(row.commit),
    tint(row.policy.length > 0 ? "held" : "clean"),
    tint(row.proof),
    tint(row.gate),
    oneLine(row.subject, 100),
  ]);
  print(...table([["commit", "policy", "proof", "gate", "subject"], ...cells]), "");
  for (const row of rows) {
    for (const text of [...row.policy.map((objection) => objection.text), ...row.failures])
      print(`${shortId(row.commit)}: ${printable(text)}`, "");
  }
  const failed = rows.filter((row) => !row.ok).length;
  print(
    `${plural(rows.length, "commit")} in ${oneLine(range, 200)}: ${failed > 0 ? `${failed} failed` : "every gate and every claimed proof holds"}.`,
  );
  if (failed > 0 && !trustManifests && rows.some((row) => row.policy.some(({ text }) => text.includes("manifest")))) {
    print(
      "The range changes a manifest, and its dependencies were not installed. If you trust that change, add --trust-manifests.",
    );
  }
}
