import type { AgentFailure } from "./call.ts";

/** The class of a failed model request, by its HTTP status. No status means that no answer came. */
export function apiFailure(status: number | undefined, message: string, loginRemedy: string): AgentFailure {
  const reason = `The model's API failed${status ? ` with status ${status}` : ""}: ${sentence(message)}`;
  if (status === 401 || status === 403) return { kind: "fatal", reason: `${reason} ${loginRemedy}` };
  if (status === 402) return noCredit(message);
  if (status === 404) return unknownModel(reason);
  const passes = status === undefined || status >= 500 || [408, 409, 429].includes(status);
  return { kind: passes ? "transient" : "failed", reason };
}

export function noCredit(message: string): AgentFailure {
  return { kind: "fatal", reason: `The model's API refused: ${sentence(message)} Add credit, then run again.` };
}

export function unknownModel(message: string): AgentFailure {
  return { kind: "fatal", reason: `${sentence(message)} Check \`agent.model\` in loop/config.yaml.` };
}

export function failed(message: string): AgentFailure {
  return { kind: "failed", reason: `The agent failed: ${sentence(message)}` };
}

function sentence(message: string): string {
  const text = message.slice(0, 1000).trim();
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
