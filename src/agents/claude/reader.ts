import * as z from "zod";
import type { Conclusion, Progress, Reader } from "../adapter.ts";
import type { Usage } from "../call.ts";
import { describeTool, parseEvent, tokens, toolInput } from "../events.ts";
import { apiFailure, failed, noCredit } from "../failures.ts";
import { answerIn } from "../narrow.ts";
import { LOGIN_REMEDY } from "./access.ts";

const block = z.object({
  type: z.string(),
  id: z.string().default(""),
  tool_use_id: z.string().default(""),
  name: z.string().default(""),
  input: toolInput,
});
const content = z.array(block).catch([]);
const requestUsage = z
  .object({
    input_tokens: tokens,
    cache_read_input_tokens: tokens,
    cache_creation_input_tokens: tokens,
    output_tokens: tokens,
  })
  .prefault({ input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 });
const modelUsage = z.object({
  inputTokens: tokens,
  cacheReadInputTokens: tokens,
  cacheCreationInputTokens: tokens,
  outputTokens: tokens,
});
const result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  subtype: z.string(),
  terminal_reason: z.string().nullish(),
  api_error: z.string().nullish(),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nonnegative().optional(),
  modelUsage: z.record(z.string(), modelUsage).catch({}),
});
const event = z.discriminatedUnion("type", [
  result,
  z.object({
    type: z.literal("assistant"),
    error: z.string().nullish(),
    message: z.object({ id: z.string(), content, usage: requestUsage }),
  }),
  z.object({ type: z.literal("system"), subtype: z.literal("api_retry") }),
  z.object({ type: z.literal("user"), message: z.object({ content }) }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().nullish() }),
  }),
]);

interface Seen {
  result?: z.output<typeof result>;
  /** The class of the last message, when it stands for a failed request. */
  error?: string | null;
  limit?: { status: string; resetsAt?: number | null };
}

export function claudeReader(): Reader {
  const seen: Seen = {};
  const running = new Set<string>();
  const sofar = { inputTokens: 0, outputTokens: 0 };
  let messageId = "";
  return {
    read(line): Progress {
      const next = parseEvent(event, line);
      if (!next) return {};
      if (next.type === "system") return { state: "retrying" };
      if (next.type === "result") {
        seen.result = next;
        return { state: "finished" };
      }
      if (next.type === "rate_limit_event") {
        seen.limit = next.rate_limit_info;
        return {};
      }
      if (next.type === "assistant") {
        seen.error = next.error;
        const { id, usage } = next.message;
        // Each block of a message comes as an event of its own, with the same usage.
        if (id !== messageId) {
          sofar.inputTokens += usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
          sofar.outputTokens += usage.output_tokens;
        }
        messageId = id;
      }
      let action: string | undefined;
      for (const part of next.message.content) {
        if (part.type === "tool_result") running.delete(part.tool_use_id);
        if (part.type !== "tool_use") continue;
        running.add(part.id);
        if (part.name !== "StructuredOutput") action = describeTool(part.name, part.input);
      }
      return { action, state: running.size > 0 ? "waiting" : "working" };
    },
    usage(): Usage {
      if (!seen.result) return sofar;
      const usage = { costUsd: seen.result.total_cost_usd, inputTokens: 0, outputTokens: 0 };
      for (const model of Object.values(seen.result.modelUsage)) {
        usage.inputTokens += model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens;
        usage.outputTokens += model.outputTokens;
      }
      return usage;
    },
    conclude: (code) => conclude(seen, code),
  };
}

function conclude({ result, error, limit }: Seen, code: number | undefined): Conclusion | undefined {
  if (!result) return undefined;
  if (!result.is_error) {
    if (code) return undefined;
    const value = result.structured_output;
    return value ? { kind: "answered", value } : answerIn(result.result ?? "");
  }
  const message = result.result || result.errors.join(" ") || result.subtype;
  if (result.terminal_reason?.startsWith("aborted")) return failed("it was interrupted");
  if (result.subtype === "error_max_budget_usd") return { kind: "over-budget" };
  if (result.api_error === "usage_limit_reached" || (error === "rate_limit" && limit?.status === "rejected")) {
    return { kind: "usage-limit", resetsAt: limit?.resetsAt ? new Date(limit.resetsAt * 1000) : undefined };
  }
  if (error === "billing_error") return noCredit(message);
  if (error === "authentication_failed") return apiFailure(401, message, LOGIN_REMEDY);
  if (result.terminal_reason !== "api_error") return failed(message);
  const status = result.api_error_status ?? undefined;
  const unanswered = error === "server_error" || error === "rate_limit";
  return status || unanswered ? apiFailure(status, message, LOGIN_REMEDY) : failed(message);
}
