import type { LoopEvent, Stage, Step } from "../../stages/events.ts";
import type { TaskState } from "../../state/plan.ts";
import type { Spend } from "../../state/progress.ts";

/** What is going on at this moment, as the events have told it. */
export interface Board {
  startedAt: number;
  stage: Stage | undefined;
  total: number;
  /** How each issue or task of this stage ended. */
  ended: Map<string, TaskState | "routed">;
  /** Tasks that had landed before this stage. */
  landed: number;
  workers: Map<string, Worker>;
  titles: Map<string, string>;
  /** When each reason to wait ends. */
  waits: Map<string, number>;
  spend: Spend | undefined;
  capUsd: number;
}

export interface Worker {
  step: Step;
  attempt: number;
  since: number;
  action: string;
}

export function createBoard(now: number): Board {
  const maps = { ended: new Map(), workers: new Map(), titles: new Map(), waits: new Map() };
  return { startedAt: now, stage: undefined, total: 0, landed: 0, spend: undefined, capUsd: 0, ...maps };
}

export function updateBoard(board: Board, event: LoopEvent, now: number): void {
  const { workers, ended } = board;
  const worker = "id" in event ? workers.get(event.id) : undefined;
  switch (event.type) {
    case "started":
      Object.assign(board, createBoard(now), { spend: event.spend, capUsd: event.capUsd });
      break;
    case "stage":
      Object.assign(board, { stage: event.stage, total: event.total, landed: event.landed ?? 0 });
      ended.clear();
      break;
    case "step":
      workers.set(event.id, { step: event.step, attempt: event.attempt ?? 1, since: now, action: "" });
      break;
    case "action":
      if (worker) worker.action = event.action;
      break;
    case "call":
      board.spend = event.spend;
      if (worker) worker.action = "";
      break;
    case "wait":
      board.waits.set(event.reason, Date.parse(event.until));
      break;
    case "planned":
      board.titles.set(event.id, event.title);
      break;
    case "routed":
      if (board.stage === "triage") ended.set(event.id, "routed");
      break;
    case "settled":
      if (board.stage === "build") ended.set(event.id, event.state);
      workers.delete(event.id);
      break;
    case "idle":
      workers.delete(event.id);
      break;
  }
}
