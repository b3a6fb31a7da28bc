import { EXIT, LoopError } from "../config/errors.ts";
import type { Config } from "../config/schema.ts";
import { type Progress, spendOf } from "../state/progress.ts";

export interface Budget {
  /** Runs a call with its share of what is left, so that parallel calls together stay within the cap. */
  spend<Result>(call: (budgetUsd: number) => Promise<Result>): Promise<Result>;
}

const CENT = 0.01;

export function createBudget({ limits, jobs }: Config, progress: Progress): Budget {
  const shares = new Set<{ usd: number }>();
  return {
    spend: async (call) => {
      const spent = spendOf(progress.all()).costUsd;
      if (spent >= limits.costUsd) {
        throw new LoopError(
          `Spend has reached the cap: $${spent.toFixed(2)} of $${limits.costUsd.toFixed(2)}. ` +
            "The work so far is kept: raise limits.costUsd in loop/config.yaml and run again.",
          EXIT.workLeft,
        );
      }
      const free = [...shares].reduce((left, { usd }) => left - usd, limits.costUsd - spent);
      const share = { usd: Math.max(CENT, free / Math.max(1, jobs - shares.size)) };
      shares.add(share);
      return call(share.usd).finally(() => shares.delete(share));
    },
  };
}
