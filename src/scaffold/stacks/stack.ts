import type { Clue, Survey } from "../survey.ts";

/** Holds when any clue of `if` shows, and none of `unless`. */
export interface Condition {
  if?: Clue[];
  unless?: Clue[];
}

/** A line of shell, or lines that depend on the repository's layout. */
export type Step = string | (Condition & { run: string }) | ((survey: Survey) => string[]);

/** How to run some test files only. */
export interface Targeted {
  /** Runs once, at the root. */
  before?: string[];
  /** Gets the files as its arguments. */
  run: string;
  /** A shell test for "`$folder` is a package". With it, `run` starts once in each package that owns a file. */
  isPackage?: string;
}

export interface Suite extends Condition {
  gate: Step[];
  targeted?: Targeted;
  /** What was left out of the project's own commands, for the user to read. */
  notes?: string[];
}

/** One row of the table. */
export interface Stack extends Condition {
  name: string;
  /** At the top of all three scripts. */
  env?: Step[];
  setup: Step[];
  /** The first whose condition holds is taken. With none, the stack has no gate. */
  suites: Suite[] | ((survey: Survey) => Suite[]);
}
