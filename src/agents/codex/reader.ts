import * as z from "zod";
import type { Conclusion, Progress, Reader } from "../adapter.ts";
import type { AgentFailure } from "../call.ts";
import { describeTool, parseEvent, tokens, toolInput } from "../events.ts";
import { apiFailure, failed, noCredit, unknownModel } from "../failures.ts";
import { answerIn } from "../narrow.ts";
import { LOGIN_REMEDY } from "./access.ts";

const item = z.object({
  id: z.string(),
  type: z.string(),
  text: z.string().default(""),
  command: z.string().optional(),
  tool: z.string().optional(),
  arguments: toolInput,
  changes: z.array(z.object({ path: z.string() })).optional(),
});
const event = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("turn.completed"), usage: z.object({ input_tokens: tokens, output_tokens: tokens }) }),
  z.object({ type: z.literal("error") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

export function codexReader(): Reader {
  const running = new Set<string>();
  let usage = { inputTokens: 0, outputTokens: 0 };
  let text = "";
  let conclusion: Conclusion | undefined;
  return {
    read(line): Progress {
      const next = parseEvent(event, line);
      if (!next || conclusion) return {};
      if (next.type === "error") return { state: "retrying" };
      if (next.type === "turn.completed") {
        usage = { inputTokens: next.usage.input_tokens, outputTokens: next.usage.output_tokens };
        conclusion = answerIn(text);
        return { state: "finished" };
      }
      if (next.type === "turn.failed") {
        conclusion = classify(next.error.message);
        return { state: "finished" };
      }
      if (next.item.type === "agent_message") text = next.item.text;
      const action = next.type === "item.started" ? describeItem(next.item) : undefined;
      if (action) running.add(next.item.id);
      else running.delete(next.item.id);
      return { action, state: running.size > 0 ? "waiting" : "working" };
    },
    usage: () => usage,
    conclude: (code) => (code && conclusion?.kind === "answered" ? undefined : conclusion),
  };
}

function describeItem({ command, tool, arguments: input, changes }: z.output<typeof item>): string | undefined {
  if (command) return `Run ${command}`;
  if (changes) return `Edit ${changes.map(({ path }) => path).join(" ")}`;
  return tool && describeTool(tool, input);
}

/** The event has no code. Its message is Codex's own, and only its start is matched: a server's words may follow. */
function classify(message: string): AgentFailure {
  if (/^You.ve hit your usage limit/.test(message)) return { kind: "usage-limit", resetsAt: resetIn(message) };
  if (/^(Quota exceeded|To use Codex with your ChatGPT plan)/.test(message)) return noCredit(message);
  if (/^Missing environment variable/.test(message)) return apiFailure(401, message, LOGIN_REMEDY);
  // ChatGPT answers an unknown model with status 400, whose body Codex passes on bare.
  if (/^\{"detail": ?"The '[^']*' model is not supported/.test(message)) return unknownModel(message);
  const status = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})/.exec(message)?.[1];
  const unanswered =
    /^(We.re currently experiencing|Selected model is at|Connection failed|stream disconnected|request timed out)/;
  if (status || unanswered.test(message)) return apiFailure(status ? Number(status) : undefined, message, LOGIN_REMEDY);
  return failed(message);
}

/** `7:07 PM` or `Jan 5th, 2027 7:07 PM`, in local time. The seconds are cut off, so it rounds up. */
function resetIn(message: string): Date | undefined {
  const [, day, time] = /again at (\w{3} \d+\w\w, \d{4} )?(\d+:\d\d [AP]M)/.exec(message) ?? [];
  if (!time) return undefined;
  const date = day?.replace(/(\d)[a-z]{2},/, "$1,") ?? new Date().toDateString();
  const ms = Date.parse(`${date} ${time}`) + 60_000;
  return Number.isNaN(ms) ? undefined : new Date(ms);
}
