import type { Condition, Step, Targeted } from "./stacks/stack.ts";
import { FAMILIES, MAKE } from "./stacks/table.ts";
import type { Survey } from "./survey.ts";

/** The lines of the three scripts. An empty `gate` means that none could be inferred. */
export interface Inference {
  stacks: string[];
  env: string[];
  setup: string[];
  gate: string[];
  targeted: Targeted | undefined;
  notes: string[];
}

export function inferScripts(survey: Survey): Inference {
  const holds = (row: Condition): boolean => (row.if?.some(survey.shows) ?? true) && !row.unless?.some(survey.shows);
  const lines = (steps: Step[] = []): string[] =>
    steps.flatMap((step) => {
      if (typeof step === "string") return [step];
      if (typeof step === "function") return step(survey);
      return holds(step) ? [step.run] : [];
    });

  const present = [...FAMILIES, [MAKE]]
    .flatMap((family) => family.find(holds) ?? [])
    .map((stack) => ({
      stack,
      suite: (Array.isArray(stack.suites) ? stack.suites : stack.suites(survey)).find(holds),
    }));
  const tested = present.filter(({ stack, suite }) => suite && stack !== MAKE);
  // A Makefile's tests, or a gate that the user writes, will need the dependencies of whatever is there.
  const chosen = tested.length > 0 ? tested : present;
  const gates = chosen.flatMap(({ suite }) => (suite ? [lines(suite.gate)] : []));
  return {
    stacks: chosen.map(({ stack }) => stack.name),
    env: chosen.flatMap(({ stack }) => lines(stack.env)),
    setup: chosen.flatMap(({ stack }) => lines(stack.setup)),
    // Half a gate would pass changes to the other half unchecked.
    gate: gates.every((gate) => gate.length > 0) ? gates.flat() : [],
    targeted: tested.length === 1 ? tested[0]?.suite?.targeted : undefined,
    notes: chosen.flatMap(({ suite }) => suite?.notes ?? []),
  };
}
