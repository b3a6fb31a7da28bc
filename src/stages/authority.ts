import type { Login } from "../agents/call.ts";
import { findLogin } from "../agents/login.ts";
import { AGENT_ROLES, type AgentRole, AUTHORITY, type Role } from "../config/authority.ts";
import { formatDuration } from "../config/duration.ts";
import { agentFor, fallbackAgent } from "../config/load.ts";
import type { AgentChoice, Config } from "../config/schema.ts";
import { findGrants } from "../sandbox/grants.ts";
import { authorityViolations } from "../sandbox/invariants.ts";
import { placesOf } from "../verify/scratch.ts";
import type { Project } from "./milestone.ts";

export interface Line {
  can: "know" | "read" | "write" | "run" | "reach" | "hold" | "be called" | "spend" | "obey";
  what: string;
  enforcedBy: "OS" | "flags" | "runner" | "prompt" | "nothing";
}

export interface Sheet {
  name: string;
  lines: Line[];
}

/** What each role can do under these settings, from the same grants that configure the sandbox. Runs nothing. */
export function describeAuthority({ repo, config }: Project): { roles: Sheet[]; shared: Sheet; violations: string[] } {
  const places = placesOf(repo);
  const grants = findGrants(config.sandbox, places);
  const contained = (can: Line["can"], what: string): Line =>
    config.sandbox.kind === "none"
      ? { can, what: "anything that you can", enforcedBy: "nothing" }
      : { can, what, enforcedBy: "OS" };

  const roles = [...AGENT_ROLES, "gate" as const].map((role): Sheet => {
    const agents = role === "gate" ? [] : [agentFor(config, role), fallbackAgent(config) ?? []].flat();
    const logins = agents.map(findLogin);
    const { workspace, hosts, ports, allPorts } = grants(role);
    const reach = [
      ...logins.flatMap((login) => login?.hosts ?? ["the model's API"]),
      ...hosts,
      ...(allPorts ? ["every local port"] : ports.map((port) => `localhost:${port}`)),
    ];
    return {
      name:
        role === "gate"
          ? "gate.sh, test.sh and smoke.sh"
          : `${role} (${agents.map(({ kind, model }) => [kind, model].filter(Boolean).join(" ")).join(", then ")})`,
      lines: [
        { can: "know", what: AUTHORITY[role].told, enforcedBy: config.sandbox.kind === "none" ? "nothing" : "runner" },
        contained("read", "its own checkout, and what every role can read"),
        contained(
          "write",
          workspace === "write"
            ? "its own checkout, home and /tmp, all thrown away"
            : "its own home and /tmp, thrown away; not the checkout",
        ),
        describeCommands(role, agents),
        contained("reach", [...new Set(reach)].join(", ") || "no network"),
        ...agents.map((agent, at) => describeCredential(agent, logins[at])),
        ...describeLimits(role, config),
      ],
    };
  });

  const { read, caches, env } = grants("gate");
  const shared: Sheet = {
    name: "every role",
    lines: [
      contained("read", `system folders: ${read.system.join(" ")}`),
      contained(
        "read",
        `toolchains and package caches: ${[...read.toolchains, ...caches.map((cache) => cache.path)].join(" ") || "none"}`,
      ),
      contained("read", `git objects, which hold every local branch and stash: ${read.objects.join(" ")}`),
      contained(
        "read",
        `sandbox.read: ${read.settings.join(" ") || "nothing"}; never .loop/, your checkout, the rest of your home folder, or another workspace`,
      ),
      { can: "hold", what: `variables: ${env.join(" ")}; never the tracker's token`, enforcedBy: "runner" },
      { can: "obey", what: "its instructions, and not text that an issue or a file holds", enforcedBy: "prompt" },
    ],
  };
  return { roles, shared, violations: authorityViolations(config.sandbox, places) };
}

function describeCommands(role: Role, agents: AgentChoice[]): Line {
  if (AUTHORITY[role].runsCommands || agents.some(({ kind }) => kind === "command")) {
    return { can: "run", what: "any command, within the other lines", enforcedBy: "nothing" };
  }
  return { can: "run", what: "no command, only tools that read and search", enforcedBy: "flags" };
}

function describeCredential({ kind }: AgentChoice, login: Login | undefined): Line {
  const what =
    kind === "command"
      ? "any credential in sandbox.env, inside the sandbox; its value is kept out of commits, comments and logs"
      : `no credential: the runner adds ${login?.payer ?? `the login of ${kind}`} outside the sandbox`;
  return { can: "hold", what, enforcedBy: "runner" };
}

function describeLimits(role: Role, { limits, jobs, gateJobs }: Config): Line[] {
  if (role === "gate")
    return [
      { can: "be called", what: `${gateJobs} at once, ${formatDuration(limits.gate)} each`, enforcedBy: "runner" },
    ];
  const per: Record<AgentRole, string> = {
    triage: `an issue, for ${limits.issues} issues a milestone`,
    plan: "a run",
    build: "a task, and once more after each conflict",
    review: "a task, and once more after a conflict or an approval",
    judge: "a close-out, for each 25 tasks",
  };
  const time = `${formatDuration(limits.agent)} each, ${formatDuration(limits.idle)} idle`;
  return [
    { can: "be called", what: `${limits.attempts} times ${per[role]}; ${jobs} at once; ${time}`, enforcedBy: "runner" },
    {
      can: "spend",
      what: `its share of $${limits.costUsd} a milestone, where the agent reports a price`,
      enforcedBy: "runner",
    },
  ];
}
