import { existsSync } from "node:fs";
import { join } from "node:path";
import { diagnoseAgent } from "../agents/diagnose.ts";
import { type Diagnosis, EXIT, LoopError } from "../config/errors.ts";
import { agentsInUse, CONFIG_FILE, loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { type Commit, openCommitter, readCommit } from "../git/commits.ts";
import { findDefaultBranch, openRepo, type Repo } from "../git/repo.ts";
import { diagnoseGuardTools } from "../guard/linter.ts";
import { findMilestone, openState } from "../state/state.ts";
import { diagnoseTracker } from "../trackers/diagnose.ts";
import { cacheDirOf } from "../verify/scratch.ts";
import { readScripts } from "../verify/scripts.ts";
import { type Workshop, withWorkshop } from "../verify/workshop.ts";
import { UNSANDBOXED } from "./close-out/report.ts";
import { diagnoseScripts } from "./diagnose-scripts.ts";

/** Everything that a run needs, checked for real and without a model call, the slow gate last. */
export async function diagnose(signal: AbortSignal, report: (diagnosis: Diagnosis) => void): Promise<void> {
  /** An expected error is a failed check: its message holds the remedy. */
  const check = async <Result>(name: string, run: () => Promise<Result> | Result): Promise<Result | undefined> => {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof LoopError) || error.exitCode === EXIT.interrupted) throw error;
      const [detail = "", ...rest] = error.message.split(/(?<=\.) (?=[^\n]*$)/);
      report({ name, status: "failed", detail, remedy: rest.join(" ") });
      return undefined;
    }
  };

  const repo = await check("git", openRepo);
  // Before init, every other check would fail for that one reason.
  if (!repo || !(await check("scripts", () => readScripts(repo.root)))) return;
  const config = await check("settings", () => loadConfig(repo.root));
  if (!config) return;
  report({
    name: "settings",
    status: "ok",
    detail: existsSync(join(repo.root, CONFIG_FILE)) ? CONFIG_FILE : "the defaults",
  });
  const base = await check("git", () => checkGit(repo, config, report));
  await check("state", () => checkState(repo));
  for (const diagnosis of await diagnoseTracker(config.tracker, repo.root)) report(diagnosis);
  for (const diagnosis of await diagnoseGuardTools()) report(diagnosis);

  const checkAgents = async (workshop?: Workshop): Promise<void> => {
    const found = agentsInUse(config).map((agent) =>
      diagnoseAgent(agent, workshop?.sandbox, workshop?.store.scratch ?? cacheDirOf(repo)),
    );
    for (const diagnosis of new Map(
      (await Promise.all(found)).flat().map((each) => [each.name + each.detail, each]),
    ).values())
      report(diagnosis);
  };
  const worked = await check("sandbox", () =>
    withWorkshop({ repo, config, signal }, async (workshop) => {
      const { kind } = workshop.sandbox;
      const remedy = "Keep it only inside a container or a virtual machine of its own.";
      report(
        kind === "none"
          ? { name: "sandbox", status: "warning", detail: UNSANDBOXED, remedy }
          : { name: "sandbox", status: "ok", detail: `${kind}, and the live probe held` },
      );
      await checkAgents(workshop);
      if (base) await diagnoseScripts(workshop, base, report);
      return true;
    }),
  );
  if (!worked) await checkAgents();
}

async function checkGit(
  repo: Repo,
  config: Config,
  report: (diagnosis: Diagnosis) => void,
): Promise<Commit | undefined> {
  const version = await repo.git.text(["version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major * 100 + minor < 238) throw new LoopError(`${version} is too old. Install git 2.38 or later.`);
  const trunk = await findDefaultBranch(repo, config.defaultBranch);
  const base = await readCommit(repo.git, trunk.commit);
  if (base) await openCommitter(repo, base);
  report({
    name: "git",
    status: "ok",
    detail: `${version}; milestones are cut from ${trunk.name}; commits can be made`,
  });
  return base;
}

function checkState({ root }: Repo): void {
  const state = openState(root);
  findMilestone(state);
  state.triage.all();
  state.progress.all();
}
