import * as z from "zod";
import { AUTHORITY } from "../../config/authority.ts";
import type { Conclusion, Progress, Reader } from "../adapter.ts";
import type { AgentCall, AgentFailure } from "../call.ts";
import { describeTool, parseEvent, tokens, toolInput } from "../events.ts";
import { apiFailure, failed, noCredit } from "../failures.ts";
import { answerIn } from "../narrow.ts";
import { LOGIN_REMEDY } from "./access.ts";

const error = z.object({
  name: z.string(),
  data: z.object({
    message: z.string().default(""),
    statusCode: z.number().optional(),
    responseBody: z.string().default(""),
  }),
});
const step = z.object({
  reason: z.string(),
  cost: tokens,
  tokens: z.object({
    input: tokens,
    output: tokens,
    reasoning: tokens,
    cache: z.object({ read: tokens, write: tokens }),
  }),
});
const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("step_finish"), part: step }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({ tool: z.string(), state: z.object({ input: toolInput }) }),
  }),
  z.object({ type: z.literal("error"), error }),
]);

export function openCodeReader({ role, limits }: Pick<AgentCall, "role" | "limits">): Reader {
  const usage = { costUsd: 0, inputTokens: 0, outputTokens: 0 };
  let text = "";
  let conclusion: Conclusion | undefined;
  return {
    read(line): Progress {
      const next = parseEvent(event, line);
      if (next?.type === "text") text = next.part.text;
      if (next?.type === "tool_use") return { action: describeTool(next.part.tool, next.part.state.input) };
      if (next?.type === "step_start" && conclusion?.kind !== "over-budget") {
        text = "";
        conclusion = undefined;
        // A tool call shows only once it is over, so any open step may be a test run.
        return { state: AUTHORITY[role].runsCommands ? "waiting" : "working" };
      }
      if (next?.type === "error") conclusion = classify(next.error);
      else if (next?.type === "step_finish") {
        const { reason, cost, tokens: used } = next.part;
        usage.costUsd += cost;
        usage.inputTokens += used.input + used.cache.read + used.cache.write;
        usage.outputTokens += used.output + used.reasoning;
        if (reason === "stop") conclusion = answerIn(text);
        // It has no cap of its own.
        else if (usage.costUsd >= limits.budgetUsd) conclusion = { kind: "over-budget" };
      } else return {};
      return { state: conclusion ? "finished" : "working" };
    },
    readLog: (line) =>
      /^timestamp=\S+ level=ERROR \S+ message="stream error"/.test(line) ? { state: "retrying" } : {},
    // A model that is missing from its price list, or is paid by subscription, is reported as free.
    usage: () => ({ ...usage, costUsd: usage.costUsd || undefined }),
    conclude: (code) => (code && conclusion?.kind === "answered" ? undefined : conclusion),
  };
}

function classify({ name, data: { message, statusCode, responseBody } }: z.output<typeof error>): AgentFailure {
  if (name === "ProviderAuthError") return apiFailure(401, message, LOGIN_REMEDY);
  if (name === "UnknownError" && message.startsWith("Unexpected server error")) {
    // All that it says about a missing login or an unknown model.
    return { kind: "fatal", reason: `OpenCode could not start. Check \`model\` in loop/config.yaml. ${LOGIN_REMEDY}` };
  }
  if (name !== "APIError") return failed(message || name);
  if (responseBody.includes('"usage_limit_reached"')) {
    const seconds = Number(/"resets_at": ?(\d{1,11})/.exec(responseBody)?.[1]);
    return { kind: "usage-limit", resetsAt: seconds ? new Date(seconds * 1000) : undefined };
  }
  if (/"insufficient_quota"|credit balance is too low/i.test(responseBody)) return noCredit(message);
  return apiFailure(statusCode, message, LOGIN_REMEDY);
}
