import type * as z from "zod";
import { LoopError } from "../config/errors.ts";
import { parseJson } from "../config/json.ts";
import { readText } from "../config/text-file.ts";
import type { ModelRoute } from "../sandbox/sandbox.ts";
import { upstream } from "./access.ts";

/**
 * Reads a CLI's own login file, afresh for each call, so that a renewal takes effect at once.
 * It is never written or refreshed from here: a refresh can log the user out everywhere else.
 */
export function storedLogin<Stored>(path: string, schema: z.ZodType<Stored>): Stored | undefined {
  return schema.safeParse(parseJson(readText(path) ?? "")).data;
}

export function assertUnexpired(login: string, expiresMs: number | null | undefined, remedy: string): void {
  if (!expiresMs || expiresMs > Date.now()) return;
  throw new LoopError(`${login} expired at ${new Date(expiresMs).toISOString()}. ${remedy}`);
}

/** It has a variable of its own, so that a subscription's token never follows OPENAI_BASE_URL to a third party. */
export function chatGptRoute(token: string, account: string | null | undefined): ModelRoute {
  return {
    upstream: upstream("CHATGPT_BASE_URL", "https://chatgpt.com/backend-api/codex"),
    endpoints: ["POST /responses"],
    headers: { authorization: `Bearer ${token}`, ...(account && { "chatgpt-account-id": account }) },
  };
}
