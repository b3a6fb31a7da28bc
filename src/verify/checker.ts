import pLimit from "p-limit";
import { requireRoom } from "../config/disk.ts";
import { formatDuration } from "../config/duration.ts";
import { type CheckoutPool, createCheckoutPool } from "../git/checkout-pool.ts";
import type { Commit } from "../git/commits.ts";
import { explainDenials } from "../sandbox/denials.ts";
import type { Loan } from "../sandbox/sandbox.ts";
import { createCapture, missesOnlyCoverage } from "./output.ts";
import { installScripts, type ScriptName, scriptPath } from "./scripts.ts";
import { createLender, type Lender, SetupFailed } from "./setup.ts";
import type { Workshop } from "./workshop.ts";

/** One run of a script on one commit. */
export interface Trial {
  commit: Commit;
  /** The commit whose manifests get installed: see `Lender`. */
  approved: string;
  /** Whose run it is, such as `T3`, and what for, such as `red`. */
  owner: string;
  purpose: string;
  /** Ends a run that nobody needs any more. */
  cancel?: AbortSignal;
}

export interface ScriptRun {
  /** `broken` says nothing about the code: a time-out, a cancellation or a failed set-up. */
  result: "passed" | "failed" | "broken";
  /** Redacted. */
  output: string;
  /** What the sandbox seems to have denied it, each with the setting that allows it. */
  denials(): string[];
}

/** Runs the user's scripts in the sandbox, each on a checkout of its own, `gateJobs` at a time. */
export interface Checker {
  gate(trial: Trial): Promise<ScriptRun>;
  /** The gate, once more if it is red. */
  patientGate(trial: Trial): Promise<ScriptRun & { flaky: boolean }>;
  /** The gate serves where there is no test.sh, or no file to name. */
  test(trial: Trial, files: string[]): Promise<ScriptRun>;
  smoke(trial: Trial): Promise<ScriptRun | undefined>;
  lend: Lender;
}

export interface Observer {
  onSetup?(running: boolean): void;
  onRun?(trial: Trial, run: ScriptRun): void;
}

/** For a tree that has half of a change, whose tests cannot be expected to meet a coverage threshold. */
export function testsPassed({ result, output }: ScriptRun): boolean {
  return result === "passed" || (result === "failed" && missesOnlyCoverage(output));
}

export function createChecker(workshop: Workshop, base: Commit, observer: Observer = {}): Checker {
  const { store, sandbox, scripts, config } = workshop;
  const lend = createLender(workshop, base, (running) => observer.onSetup?.(running));
  const slots = pLimit(config.gateJobs);
  const passedGates = new Map<string, ScriptRun>();
  // One pool a loan: build tools trust lent output over any source file that is older than it.
  const pools = new Map<Loan | undefined, CheckoutPool>();

  const run = async (name: ScriptName, trial: Trial, args: string[] = []): Promise<ScriptRun> => {
    const loan = await lend(trial.approved).catch((error) =>
      error instanceof SetupFailed ? error : Promise.reject(error),
    );
    if (loan instanceof SetupFailed) return { result: "broken", output: loan.message, denials: () => [] };
    const key = `${trial.commit.tree} ${loan?.root}`;
    const pool =
      pools.get(loan) ??
      createCheckoutPool(store, { pristine: sandbox.overlays, prepare: (dir) => installScripts(dir, scripts) });
    pools.set(loan, pool);
    const known = (): ScriptRun | undefined => (name === "gate" ? passedGates.get(key) : undefined);
    const fresh = async (): Promise<ScriptRun> => {
      workshop.signal.throwIfAborted();
      if (trial.cancel?.aborted) return { result: "broken", output: "", denials: () => [] };
      const ran = await pool(trial.commit, (dir) =>
        runScript(workshop, [`./${scriptPath(name)}`, ...args], { dir, loan }, trial.cancel),
      );
      if (name === "gate" && ran.result === "passed") passedGates.set(key, ran);
      if (!trial.cancel?.aborted) observer.onRun?.(trial, ran);
      return ran;
    };
    return known() ?? slots(() => known() ?? fresh());
  };

  return {
    lend,
    gate: (trial) => run("gate", trial),
    patientGate: async (trial) => {
      const first = await run("gate", trial);
      const last = first.result === "passed" ? first : await run("gate", trial);
      return { ...last, flaky: first.result !== "passed" && last.result === "passed" };
    },
    test: (trial, files) =>
      scripts.has(scriptPath("test")) && files.length > 0
        ? run(
            "test",
            trial,
            files.map((file) => (/^[-+@]/.test(file) ? `./${file}` : file)),
          )
        : run("gate", trial),
    smoke: async (trial) => (scripts.has(scriptPath("smoke")) ? run("smoke", trial) : undefined),
  };
}

async function runScript(
  { sandbox, config, places, redact, signal }: Workshop,
  argv: string[],
  where: { dir: string; loan: Loan | undefined },
  cancel: AbortSignal | undefined,
): Promise<ScriptRun> {
  const capture = createCapture();
  const end = await sandbox.run({
    role: "gate",
    workspace: { ...where, discardWrites: sandbox.overlays },
    launch: () => ({ argv, env: { CI: "true" } }),
    timeoutMs: config.limits.gate,
    signal: cancel ? AbortSignal.any([signal, cancel]) : signal,
    onOutput: capture.write,
  });
  signal.throwIfAborted();
  // A run that a full disk made red would otherwise count as a proof, or against the change.
  requireRoom(places.scratch);
  const text = capture.text();
  const late =
    end.kind === "timed-out" ? `\n${argv[0]} timed out after ${formatDuration(config.limits.gate)} (limits.gate).` : "";
  return {
    result: end.kind !== "exited" ? "broken" : end.code === 0 ? "passed" : "failed",
    output: redact(text) + late,
    denials: () => explainDenials(text, end, config.sandbox, places),
  };
}
