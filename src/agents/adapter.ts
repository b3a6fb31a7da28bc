import type { AgentChoice } from "../config/schema.ts";
import type { Inside, Job } from "../sandbox/sandbox.ts";
import type { AgentCall, AgentFailure, Login, Usage } from "./call.ts";

/** One kind of agent: how it logs in, how it starts, and what its output means. */
export interface Adapter {
  /** Throws a `LoopError` with the remedy when there is no login or no program. */
  login(agent: AgentChoice): Login;
  job(call: AgentCall): AgentJob;
  reader(call: Pick<AgentCall, "role" | "limits">): Reader;
}

/** A vendor's CLI. */
export interface CliAdapter extends Adapter {
  cli: Cli;
  /** The arguments of a call, which `doctor` compares with the CLI's help. */
  flags(call: Flagged, inside: Inside): string[];
}

export type Flagged = Pick<AgentCall, "agent" | "role" | "limits" | "sandbox">;

export interface Cli {
  name: string;
  program: string;
  npmPackage: string;
  /** The version that the real-agent tests run. */
  tested: string;
  /** The subcommand of the headless mode. */
  subcommand: string[];
}

export interface AgentJob extends Pick<Job, "launch" | "stdin" | "read" | "model"> {
  /** The credentials that the gateway uses for it. */
  secrets: string[];
  /** Set for a CLI that reports its price only at its end: it gets SIGINT before it is killed. */
  tellsPriceOnInterrupt?: boolean;
}

/** Follows the standard output of one process. */
export interface Reader {
  read(line: string): Progress;
  /** For a line of standard error. */
  readLog?(line: string): Progress;
  usage(): Usage;
  /** Undefined when the output never came to an end. `code` is undefined for a process that had to be killed. */
  conclude(code: number | undefined): Conclusion | undefined;
}

export interface Progress {
  action?: string;
  /** `waiting` for a tool of its own is not idleness, and `retrying` the model is not its fault. Absent: unchanged. */
  state?: "working" | "waiting" | "retrying" | "finished";
}

export type Conclusion = { kind: "answered"; value: unknown } | AgentFailure;
