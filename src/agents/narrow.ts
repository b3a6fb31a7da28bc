import { toDotPath } from "zod/v4/core";
import type { AgentRole } from "../config/authority.ts";
import type { Conclusion } from "./adapter.ts";
import { lastObject } from "./last-object.ts";
import { REPLIES, type Reply } from "./replies.ts";

/** In characters. Only this much of the end of an agent's text is kept. */
export const REPLY_LIMIT = 1_000_000;
const DEEPEST_REPLY = 5;
const FAULTS_SHOWN = 8;

/** Turns a flat answer into the role's reply, or says what a model must change. */
export function narrow<Role extends AgentRole>(
  role: Role,
  value: unknown,
): { kind: "replied"; reply: Reply<Role> } | { kind: "failed"; reason: string } {
  const parsed = REPLIES[role].safeParse(withoutNulls(value, DEEPEST_REPLY));
  if (parsed.success) return { kind: "replied", reply: parsed.data as Reply<Role> };
  const faults = parsed.error.issues
    .slice(0, FAULTS_SHOWN)
    .map(({ path, message }) => `${toDotPath(path) || "the reply"}: ${message}`);
  return { kind: "failed", reason: `The reply does not fit its schema. ${faults.join("; ")}.` };
}

/** The answer in an agent's closing text. */
export function answerIn(text: string): Conclusion {
  const value = lastObject(text.slice(-REPLY_LIMIT));
  if (value) return { kind: "answered", value };
  const reason = `The agent gave no reply. It must end with one JSON object of at most ${REPLY_LIMIT} characters.`;
  return { kind: "failed", reason };
}

function withoutNulls(value: unknown, depth: number): unknown {
  if (depth === 0 || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  const used = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(used.map(([key, item]) => [key, withoutNulls(item, depth - 1)]));
}
