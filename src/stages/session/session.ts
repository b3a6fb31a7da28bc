import pLimit, { type LimitFunction } from "p-limit";
import type { Login } from "../../agents/call.ts";
import { loginOf } from "../../agents/login.ts";
import { LoopError } from "../../config/errors.ts";
import { agentsInUse } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { type Committer, openCommitter, readCommit } from "../../git/commits.ts";
import type { DefaultBranch, Repo } from "../../git/repo.ts";
import { logEvent, openLog } from "../../state/logs.ts";
import type { Milestone } from "../../state/plan.ts";
import { spendOf } from "../../state/progress.ts";
import { requireMilestone, type State } from "../../state/state.ts";
import { openTracker } from "../../trackers/open.ts";
import type { Tracker } from "../../trackers/tracker.ts";
import { type Checker, createChecker, type Observer } from "../../verify/checker.ts";
import { type Workshop, withWorkshop } from "../../verify/workshop.ts";
import { adoptDrafts } from "../build/drafts.ts";
import { UNSANDBOXED } from "../close-out/report.ts";
import type { Emit } from "../events.ts";
import { type Ask, createAsk } from "./ask.ts";
import { createPrompter, type Prompter } from "./prompts.ts";
import { reconcile } from "./reconcile.ts";
import { createStopper, type Stopper } from "./stopper.ts";

/** One command's work on the open milestone. */
export interface Session extends Workshop, Stopper {
  state: State;
  milestone: Pick<Milestone, "name" | "branch" | "base">;
  tracker: Tracker;
  checker: Checker;
  commit: Committer;
  prompt: Prompter;
  /** Agent processes, `jobs` at a time, first come first served. */
  slots: LimitFunction;
  ask: Ask;
  emit: Emit;
}

export interface SessionOptions {
  repo: Repo;
  config: Config;
  state: State;
  command: string;
  signal: AbortSignal;
  onEvent: Emit;
  /** What a branch without commits follows, if not the local default branch. */
  from?: DefaultBranch;
  /** Then no login is needed. */
  callsNoAgent?: boolean;
}

/** The caller holds the run lock. Whatever a killed run left is put right before `use` starts. */
export async function withSession<Result>(
  options: SessionOptions,
  use: (session: Session) => Promise<Result>,
): Promise<Result> {
  const { repo, config, state, command, signal, onEvent } = options;
  requireMilestone(state);
  const logins = options.callsNoAgent ? [] : agentsInUse(config).map(loginOf);
  const tracker = await trackerFor(options, signal);
  const secrets = [...tracker.secrets, ...logins.flatMap((login) => login.secrets)];
  const emit: Emit = (event) => {
    // An action can quote an issue, so it is kept only in its call's log, which can be quarantined.
    if (event.type !== "action") logEvent(state, event);
    onEvent(event);
  };

  const stopper = createStopper();
  const interrupt = (): void => stopper.stop(signal.reason);
  signal.throwIfAborted();
  signal.addEventListener("abort", interrupt);
  try {
    return await withWorkshop({ repo, config, secrets, signal: stopper.signal }, async (workshop) => {
      const milestone = await reconcile(repo, state, config, options.from);
      const base = await readCommit(repo.git, milestone.base);
      if (!base)
        throw new LoopError(
          `${state.plan.path}: the base ${milestone.base} is not a commit here. Correct it, or fetch it.`,
        );
      const [commit, prompt] = await Promise.all([openCommitter(repo, base), createPrompter(workshop, base, state)]);
      const checker = createChecker(workshop, base, observe(state, emit));
      const ask = createAsk({ ...workshop, ...stopper, state, emit });
      const session = {
        ...workshop,
        ...stopper,
        state,
        milestone,
        tracker,
        checker,
        commit,
        prompt,
        slots: pLimit(config.jobs),
        ask,
        emit,
      };

      announce(session, command, logins);
      await adoptDrafts(session);
      return use(session);
    });
  } finally {
    signal.removeEventListener("abort", interrupt);
  }
}

/** Says who pays, and what the user should know, before the first call. */
function announce({ state, config, sandbox, milestone, emit }: Session, command: string, logins: Login[]): void {
  const payers = [...new Set(logins.map((login) => login.payer))];
  const [spend, capUsd] = [spendOf(state.progress.all()), config.limits.costUsd];
  emit({ type: "started", command, milestone: milestone.name, branch: milestone.branch, payers, spend, capUsd });
  const notices = [
    ...logins.map((login) => login.warning),
    logins.some((login) => !login.reportsCost) && UNPRICED,
    sandbox.kind === "none" && UNSANDBOXED,
  ];
  for (const text of new Set(notices)) if (text) emit({ type: "notice", text });
}

const UNPRICED =
  "An agent here reports no price, so limits.issues, attempts and time bound it, and limits.costUsd does not.";

/** Work that came from `add` needs no tracker, so a repository that is not on GitHub can do it without a setting. */
export async function trackerFor(
  { repo, config, state }: Pick<SessionOptions, "repo" | "config" | "state">,
  signal?: AbortSignal,
): Promise<Tracker> {
  try {
    return await openTracker(config.tracker, repo.root, signal);
  } catch (error) {
    const { NotOnGitHub } = await import("../../trackers/github/locate.ts");
    const tasks = state.plan.all();
    const hasOnlyOwnWork = tasks.length > 0 && !tasks.some((task) => task.issue) && state.triage.all().length === 0;
    if (!(error instanceof NotOnGitHub && hasOnlyOwnWork)) throw error;
    return { ...(await openTracker({ ...config.tracker, kind: "files" }, repo.root)), ...NO_ISSUES };
  }
}

const NO_ISSUES: Pick<Tracker, "listOpen" | "head"> = { listOpen: async () => [], head: async () => undefined };

function observe(state: State, emit: Emit): Observer {
  return {
    onSetup: (running) =>
      emit(running ? { type: "step", id: "Set-up", step: "set-up" } : { type: "idle", id: "Set-up" }),
    onRun({ owner, purpose, commit }, { result, output }): void {
      const log = openLog(state, owner, purpose);
      log.write(`${purpose} on tree ${commit.tree}: ${result}\n\n${output}`);
      log.close();
    },
  };
}
