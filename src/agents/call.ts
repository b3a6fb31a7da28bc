import type { AgentRole } from "../config/authority.ts";
import type { AgentChoice } from "../config/schema.ts";
import type { Sandbox, Workspace } from "../sandbox/sandbox.ts";

/** One fresh agent process. */
export interface AgentCall<Role extends AgentRole = AgentRole> {
  agent: AgentChoice;
  role: Role;
  prompt: string;
  sandbox: Sandbox;
  workspace: Workspace;
  /** The user's checkout, where a `command` agent's own files are looked up. */
  root: string;
  /** Becomes the `LOOP_*` variables. */
  subject: { issue?: number; task?: string; attempt?: number; issues?: number[] };
  limits: { totalMs: number; idleMs: number; budgetUsd: number };
  signal: AbortSignal;
  /** Gets the login's secrets before the agent starts: a stored token may have been renewed since the last call. */
  onSecrets(secrets: string[]): void;
  /** Each line that the agent prints, not yet redacted. */
  onLine(line: string): void;
  /** What the agent is doing now, such as `Read src/a.js`. Not yet redacted. */
  onAction(action: string): void;
}

export interface Usage {
  /** Absent when the agent reports no price. */
  costUsd?: number;
  inputTokens: number;
  outputTokens: number;
}

/** Why a call gave no reply. The class comes from the agent's events, never from its prose. */
export type AgentFailure =
  /** The agent's own doing: a crash, a time limit, a full context, a missing or invalid reply. */
  | { kind: "failed"; reason: string }
  /** Overload or a network fault: worth another try after a pause. */
  | { kind: "transient"; reason: string }
  | { kind: "usage-limit"; resetsAt: Date | undefined }
  /** A bad login, no credit, an unknown model or a missing program. The reason ends with the remedy. */
  | { kind: "fatal"; reason: string }
  | { kind: "over-budget" }
  | { kind: "interrupted" };

export type AgentEnd<Reply> = ({ kind: "replied"; reply: Reply } | AgentFailure) & { usage: Usage };

/** How an agent is logged in. */
export interface Login {
  /** Who pays, such as "the API key in ANTHROPIC_API_KEY". */
  payer: string;
  /** Such as an API key that takes the place of a subscription. */
  warning?: string;
  /** Whether it can report a price at all. */
  reportsCost: boolean;
  /** Values that must never reach a commit, a comment or a log. */
  secrets: string[];
  /** The model's hosts. */
  hosts: string[];
}
