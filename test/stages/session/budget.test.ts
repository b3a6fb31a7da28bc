import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { configSchema } from "../../../src/config/schema.ts";
import { createBudget } from "../../../src/stages/session/budget.ts";
import { recordCall } from "../../../src/state/progress.ts";
import { stateIn } from "../../../src/state/state.ts";
import { scratchDir } from "../../support/scratch.ts";

test("N8: shares add up to the cap, and a call that outran its share gets all that is left, alone", async () => {
  const { progress } = stateIn(scratchDir());
  const config = configSchema.parse({ jobs: 4, limits: { costUsd: 8 } });
  const budget = createBudget(config, progress, new AbortController().signal);
  const shares: number[] = [];
  const costing = (costUsd) => async (usd) => {
    shares.push(usd);
    await turn();
    const call = { at: "now", role: "build", agent: "claude", seconds: 1, inputTokens: 0, outputTokens: 0 };
    recordCall(progress, "T1", { ...call, costUsd });
  };

  await Promise.all([
    ...[0.5, 0.5, 2].map((cost) => budget.spend("build", false, costing(cost))),
    budget.spend("build", true, costing(5)),
  ]);
  expect(shares).toEqual([2, 2, 2, 5]);
  await expect(budget.spend("review", false, costing(0))).rejects.toThrow("$8.00 of $8.00");
});
