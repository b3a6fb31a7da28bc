import { existsSync } from "node:fs";
import { join } from "node:path";
import { AGENT_ROLES, type AgentRole } from "./authority.ts";
import { LoopError } from "./errors.ts";
import { type AgentChoice, type AgentOverride, type Config, configSchema } from "./schema.ts";
import { readText } from "./text-file.ts";
import { parseYaml } from "./yaml.ts";

export const CONFIG_FILE = "loop/config.yaml";
const MAX_BYTES = 100_000;

export function loadConfig(root: string): Config {
  const text = readText(join(root, CONFIG_FILE), MAX_BYTES);
  if (text === undefined && existsSync(join(root, "loop/config.yml"))) {
    throw new LoopError(`loop/config.yml is not read. Rename it to ${CONFIG_FILE}.`);
  }
  // Text pasted from a web page has no-break spaces, which YAML does not count as spaces.
  const config = parseYaml(text?.replaceAll("\u00A0", " ") ?? "", configSchema, { file: CONFIG_FILE });
  if (agentsInUse(config).some((agent) => agent.kind === "command" && !agent.command)) {
    throw new LoopError(`${CONFIG_FILE}: an agent of kind "command" needs its program. Add command: [program, args].`);
  }
  return config;
}

export function agentFor(config: Config, role: AgentRole): AgentChoice {
  return override(config.agent, config.roles[role]);
}

export function fallbackAgent(config: Config): AgentChoice | undefined {
  return config.fallback && override(config.agent, config.fallback);
}

/** Every distinct agent that a run may start. */
export function agentsInUse(config: Config): AgentChoice[] {
  const all = [...AGENT_ROLES.map((role) => agentFor(config, role)), fallbackAgent(config)];
  return [...new Map(all.flatMap((agent) => (agent ? [[JSON.stringify(agent), agent]] : []))).values()];
}

// One vendor's model name means nothing to another, so a change of kind inherits nothing.
function override(base: AgentOverride, change: AgentOverride = {}): AgentChoice {
  const baseKind = base.kind ?? (base.command ? "command" : "claude");
  const kind = change.kind ?? (change.command ? "command" : baseKind);
  return kind === baseKind ? { ...base, ...change, kind } : { ...change, kind };
}
