import parseDuration from "parse-duration";
import * as z from "zod";
import type { Conclusion, Progress, Reader } from "../adapter.ts";
import type { AgentFailure, Usage } from "../call.ts";
import { describeTool, parseEvent, tokens, toolInput } from "../events.ts";
import { apiFailure, failed } from "../failures.ts";
import { tailOf } from "../lines.ts";
import { answerIn, REPLY_LIMIT } from "../narrow.ts";
import { LOGIN_REMEDY } from "./access.ts";

const result = z.object({
  type: z.literal("result"),
  status: z.string(),
  error: z.object({ message: z.string() }).optional(),
  stats: z.object({ input_tokens: tokens, output_tokens: tokens }).optional(),
});
const event = z.discriminatedUnion("type", [
  result,
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_id: z.string(), tool_name: z.string(), parameters: toolInput }),
  z.object({ type: z.literal("tool_result"), tool_id: z.string() }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

const NOT_LOGGED_IN = 41;

export function geminiReader(): Reader {
  const running = new Set<string>();
  let text = tailOf(REPLY_LIMIT);
  let end: z.output<typeof result> | undefined;
  let complaint = "It gave no reason";
  return {
    read(line): Progress {
      const next = parseEvent(event, line);
      if (next?.type === "message") text.add(next.content);
      if (next?.type === "error") complaint = next.message;
      if (next?.type === "result") {
        end = next;
        return { state: "finished" };
      }
      if (next?.type === "tool_use") {
        running.add(next.tool_id);
        // Only what it says after its last tool call is the reply.
        text = tailOf(REPLY_LIMIT);
        return { action: describeTool(next.tool_name, next.parameters), state: "waiting" };
      }
      if (next?.type !== "tool_result") return {};
      running.delete(next.tool_id);
      return { state: running.size > 0 ? "waiting" : "working" };
    },
    usage: (): Usage => ({ inputTokens: end?.stats?.input_tokens ?? 0, outputTokens: end?.stats?.output_tokens ?? 0 }),
    conclude(code): Conclusion | undefined {
      if (code === NOT_LOGGED_IN) return { kind: "fatal", reason: `Gemini CLI could not log in. ${LOGIN_REMEDY}` };
      if (!end) return undefined;
      if (end.status !== "success") return classify(end.error?.message ?? complaint, code);
      return code ? undefined : answerIn(text.text());
    },
  };
}

function classify(message: string, code: number | undefined): AgentFailure {
  if (message.startsWith("The model returned an empty response")) return apiFailure(undefined, message, LOGIN_REMEDY);
  if (!message.startsWith("[API Error:")) return failed(message);
  // It exits with the HTTP status modulo 256.
  const status = code && code >= 400 - 256 ? code + 256 : undefined;
  if (status === 429 && /exhausted your (daily quota|capacity)/.test(message)) {
    const ms = parseDuration(/reset after ([\dhms.]{1,20})/.exec(message)?.[1] ?? "");
    return { kind: "usage-limit", resetsAt: ms ? new Date(Date.now() + ms) : undefined };
  }
  // Google answers a bad key with status 400.
  return apiFailure(/API key (not valid|expired)/.test(message) ? 401 : status, message, LOGIN_REMEDY);
}
