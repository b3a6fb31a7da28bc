import type { TaskState } from "../state/plan.ts";
import type { Call, Spend } from "../state/progress.ts";
import type { Route } from "../state/triage.ts";

export type Stage = "triage" | "plan" | "build" | "close-out";
export type Step = "set-up" | "triage" | "plan" | "build" | "proof" | "review" | "gate" | "smoke" | "judge";

/** What a run reports as it goes. `id` is a task, an issue or a step of the whole milestone. Text is redacted. */
export type LoopEvent =
  | {
      type: "started";
      command: string;
      milestone: string;
      branch: string;
      payers: string[];
      spend: Spend;
      capUsd: number;
    }
  /** `landed`: tasks that earlier runs finished, which `total` leaves out. */
  | { type: "stage"; stage: Stage; total: number; landed?: number }
  | { type: "step"; id: string; step: Step; attempt?: number }
  /** Nothing runs for this id until its next step. */
  | { type: "idle"; id: string }
  | { type: "action"; id: string; action: string }
  | { type: "call"; id: string; call: Call; spend: Spend }
  | { type: "wait"; reason: string; until: string }
  | { type: "routed"; id: string; route: Route; detail: string }
  | { type: "planned"; id: string; issue: number | undefined; title: string }
  | { type: "refused"; id: string; attempt: number; reason: string }
  | { type: "settled"; id: string; state: TaskState; title: string; detail: string }
  | { type: "closed-out"; passed: boolean; detail: string }
  /** `answered`: the issue whose reporter has replied. */
  | { type: "notice"; text: string; answered?: string };

export type Emit = (event: LoopEvent) => void;
