import type { AgentChoice } from "../config/schema.ts";
import { ADAPTERS } from "./adapters.ts";
import type { Login } from "./call.ts";

/** How an agent is logged in, found offline. Throws the remedy when there is no login or no program. */
export function loginOf(agent: AgentChoice): Login {
  return ADAPTERS[agent.kind].login(agent);
}
