import fc from "fast-check";
import { expect, test } from "vitest";
import { configSchema } from "../../../src/config/schema.ts";
import { chargeUnaccounted, dispatch } from "../../../src/stages/actions/allowance.ts";
import { now, recordCall, spendOf } from "../../../src/state/progress.ts";
import { stateIn } from "../../../src/state/state.ts";
import { scratchDir } from "../../support/scratch.ts";

function planned(tasks, spent) {
  const state = stateIn(scratchDir());
  state.plan.change(() => {
    state.plan.setHead({ name: "actions-1", base: "a".repeat(40) });
    for (const [at, task] of tasks.entries()) state.plan.put(`T${at + 1}`, { state: "pending", ...task });
  });
  const usage = { seconds: 1, inputTokens: 1, outputTokens: 1, costUsd: spent };
  recordCall(state.progress, "#1", { at: now(), role: "triage", agent: "claude", ...usage });
  return state;
}

const capped = (costUsd) => configSchema.parse({ limits: { costUsd } });

test("even if every job is lost, spend stays within the cap", () => {
  const property = fc.property(fc.integer({ min: 1, max: 8 }), fc.nat(60), (count, spent) => {
    const state = planned(Array(count).fill({}), spent);
    const ids = dispatch(state, capped(50));
    expect(ids.length > 0).toBe(spent < 50);
    for (const id of ids) chargeUnaccounted(state, state.plan.get(id)!, "Lost.");
    const total = spendOf(state.progress.all()).costUsd;
    expect(spent < 50 ? total > spent && total < 50 : total === spent).toBe(true);
  });
  fc.assert(property, { seed: 8, numRuns: 12 });
});

test("money bounds the matrix where agents report prices, and GitHub's limit where they do not", () => {
  expect(dispatch(planned(Array(20).fill({}), 2), capped(50))).toHaveLength(16);
  expect(dispatch(planned(Array(260).fill({}), undefined), capped(50))).toHaveLength(256);
});

test("leaves out tasks that follow others, have a candidate, or would conflict a second time", () => {
  const [same, again] = [{ files: ["a.js"] }, { files: ["a.js"], extraAttempts: 1 }];
  const state = planned(
    [same, same, again, again, { after: ["T1"] }, { candidate: "b".repeat(40) }, { state: "held" }],
    0,
  );
  expect(dispatch(state, capped(50))).toEqual(["T1", "T2", "T3"]);
});
