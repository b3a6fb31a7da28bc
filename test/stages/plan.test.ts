import { expect, test } from "vitest";
import { planPlainly } from "../../src/stages/plan.ts";
import { stateIn } from "../../src/state/state.ts";
import { scratchDir } from "../support/scratch.ts";

test("a task that followed a dropped one follows the task that replaces it", () => {
  const state = stateIn(scratchDir());
  state.plan.setHead({ name: "sweep-1", base: "a".repeat(40) });
  state.plan.put("T1", { title: "First", state: "dropped", issue: 1, kind: "bug" });
  state.plan.put("T2", { title: "Second", state: "pending", issue: 2, kind: "bug", after: ["T1"] });
  state.triage.put("#1", { title: "First, edited", route: "queued", kind: "bug" });

  planPlainly({ state, redact: String, emit: () => {} } as any, state.triage.all());
  expect(state.plan.get("T3")?.issue).toBe(1);
  expect(state.plan.get("T2")?.after).toEqual(["T3"]);
});
