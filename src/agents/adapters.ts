import type { AgentKind } from "../config/schema.ts";
import type { Adapter } from "./adapter.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { command } from "./command.ts";
import { gemini } from "./gemini/adapter.ts";
import { opencode } from "./opencode/adapter.ts";

export const ADAPTERS = { claude, codex, gemini, opencode, command } satisfies Record<AgentKind, Adapter>;
