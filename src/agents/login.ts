import { LoopError } from "../config/errors.ts";
import { agentsInUse } from "../config/load.ts";
import type { AgentChoice, Config } from "../config/schema.ts";
import { ADAPTERS } from "./adapters.ts";
import type { Login } from "./call.ts";

/** How an agent is logged in, found offline. Throws the remedy when there is no login or no program. */
export function loginOf(agent: AgentChoice): Login {
  return ADAPTERS[agent.kind].login(agent);
}

/** For a command that calls no agent, where one that is not logged in is no fault. */
export function findLogin(agent: AgentChoice): Login | undefined {
  try {
    return loginOf(agent);
  } catch (error) {
    if (error instanceof LoopError) return undefined;
    throw error;
  }
}

export function loginSecrets(config: Config): string[] {
  return agentsInUse(config).flatMap((agent) => findLogin(agent)?.secrets ?? []);
}
