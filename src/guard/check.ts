import type { Site } from "./site.ts";
import type { KnownFinding } from "./state.ts";
import type { Tree } from "./tree.ts";

export type GuardClass = KnownFinding["class"];
export type Severity = KnownFinding["severity"];

export interface Sighting extends Omit<KnownFinding, "key" | "check" | "class"> {
  /** With the rule and the path, what makes this the same finding after lines move. */
  identity: string;
}

export type CheckOutcome<Memo = unknown> =
  | { status: "ran"; sightings: Sighting[]; memo?: Memo; detail?: string }
  /** With nothing left to check, earlier findings go. Without the means to check, they stay. */
  | { status: "does-not-apply" | "cannot-run"; detail: string; memo?: Memo };

export interface Subject extends Site {
  tree: Tree;
  /** The ref that is scanned. */
  ref: string;
  baselineCommit: string;
}

export interface Check<Memo = unknown> {
  name: string;
  class: GuardClass;
  /** A `state` is reported while it lasts. An `event` happened, and waits for a person even if it was undone. */
  finds: "state" | "event";
  /** What the outcome depends on, besides the commit. While both stay the same the check is not run again. */
  stamp?(subject: Subject): string;
  /** Whether to run whatever the stamp says, if it could run the last time. */
  isLive?(subject: Subject): Promise<boolean>;
  /** `memo` is what its last run since the baseline left. Throwing means that the check is broken. */
  run(subject: Subject, memo: Memo | undefined): Promise<CheckOutcome<Memo>>;
}

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}
