import type { Site } from "../../guard/site.ts";
import type { Tracker } from "../../trackers/tracker.ts";
import type { Item } from "../decide/items.ts";
import type { LoopEvent } from "../events.ts";
import type { Project } from "../milestone.ts";
import type { Memory } from "./memory.ts";

/** What a cycle works with. The caller holds the run lock. */
export interface Post extends Project {
  site: Site;
  tracker: Tracker;
  memory: Memory;
  signal: AbortSignal;
  emit(event: PatrolEvent): void;
}

/** How a cycle ended. */
export interface Standing {
  status: "idle" | "busy" | "waiting" | "capped" | "paused" | "red-base" | "halted";
  text: string;
}

/** Something has begun to wait for a person. A held change comes with what it takes to approve it from afar. */
export type Need = {
  type: "needs-person";
  id: string;
  kind: Item["kind"] | Standing["status"];
  /** Only the runner's own words. */
  text: string;
  issue?: number;
  fingerprint?: string;
  paths?: string[];
};

export type PatrolEvent =
  | LoopEvent
  /** The end of a cycle that did something, or that ended otherwise than the one before. */
  | ({ type: "patrol"; worked: boolean } & Standing)
  | Need;
