import type { AgentKind } from "../config/schema.ts";
import type { Adapter } from "./adapter.ts";
import { claude } from "./claude/adapter.ts";
import { command } from "./command.ts";

export const ADAPTERS = { claude, command } as unknown as Record<AgentKind, Adapter>;
