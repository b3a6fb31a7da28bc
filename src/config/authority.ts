export const AGENT_ROLES = ["triage", "plan", "build", "review", "judge"] as const;
export type AgentRole = (typeof AGENT_ROLES)[number];

/** `gate` stands for every script that runs a candidate's code: gate.sh, test.sh and smoke.sh. */
export type Role = AgentRole | "gate";

export interface Authority {
  /** What the runner puts into the prompt. */
  told: string;
  workspace: "read" | "write";
  runsCommands: boolean;
  /** `model` adds `sandbox.allowHosts`; `gate` is what `sandbox.gate` grants. */
  network: readonly ("model" | "gate")[];
}

/** What each role may do. The sandbox, the agents' flags and the `authority` command all read this table. */
export const AUTHORITY: Record<Role, Authority> = {
  triage: { told: "one issue's raw text", workspace: "read", runsCommands: false, network: ["model"] },
  plan: { told: "the queued specs", workspace: "read", runsCommands: false, network: ["model"] },
  // The builder runs the tests itself, so it needs what they need.
  build: {
    told: "one spec, and why its last attempt failed",
    workspace: "write",
    runsCommands: true,
    network: ["model", "gate"],
  },
  review: {
    told: "one spec, its diff and its failing output",
    workspace: "read",
    runsCommands: false,
    network: ["model"],
  },
  judge: { told: "the landed tasks' acceptance criteria", workspace: "read", runsCommands: false, network: ["model"] },
  gate: { told: "nothing", workspace: "write", runsCommands: true, network: ["gate"] },
};
