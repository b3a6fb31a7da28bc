import type { AgentRole } from "../../config/authority.ts";
import { EXIT, LoopError } from "../../config/errors.ts";
import type { Config } from "../../config/schema.ts";
import { type Progress, spendOf } from "../../state/progress.ts";

export interface Budget {
  /**
   * Runs a call with its share of what is left, so that parallel calls together stay within the cap. A call that has
   * already outrun a share is `greedy`: smaller and smaller ones would use the money up and finish nothing.
   */
  spend<Result>(role: AgentRole, greedy: boolean, call: (budgetUsd: number) => Promise<Result>): Promise<Result>;
}

const CENT = 0.01;

export function createBudget({ limits, jobs }: Config, progress: Progress, halted: AbortSignal): Budget {
  const shares = new Map<Promise<unknown>, number>();
  const requireLeft = (): number => {
    halted.throwIfAborted();
    const spent = spendOf(progress.all()).costUsd;
    if (spent < limits.costUsd) return limits.costUsd - spent;
    throw new LoopError(
      `Spend has reached the cap: $${spent.toFixed(2)} of $${limits.costUsd.toFixed(2)}. ` +
        "The work so far is kept: raise limits.costUsd in loop/config.yaml and run again.",
      EXIT.workLeft,
    );
  };

  return {
    spend: async (role, greedy, call) => {
      for (;;) {
        const left = requireLeft();
        const free = [...shares.values()].reduce((rest, usd) => rest - usd, left);
        // Most agents cannot be held to a share, so near the cap calls take turns.
        const need = greedy ? left : dearestCall(progress, role);
        if (shares.size > 0 && free < need) {
          await Promise.race(shares.keys()).catch(() => {});
          continue;
        }
        const usd = Math.max(CENT, Math.min(free, Math.max(need, free / Math.max(1, jobs - shares.size))));
        const running = call(usd).finally(() => shares.delete(running));
        shares.set(running, usd);
        return running;
      }
    },
  };
}

function dearestCall(progress: Progress, role: AgentRole): number {
  const calls = progress.all().flatMap((history) => history.calls);
  return calls.reduce((most, call) => Math.max(most, (call.role === role && call.costUsd) || 0), 0);
}
