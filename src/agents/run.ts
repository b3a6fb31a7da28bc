import type { AgentRole } from "../config/authority.ts";
import { formatDuration } from "../config/duration.ts";
import { LoopError } from "../config/errors.ts";
import type { AgentJob, Conclusion, Reader } from "./adapter.ts";
import { ADAPTERS } from "./adapters.ts";
import type { AgentCall, AgentEnd } from "./call.ts";
import { narrow } from "./narrow.ts";
import type { Reply } from "./replies.ts";
import { type Supervised, supervise } from "./supervise.ts";

/** Runs one fresh agent process in the sandbox, once. */
export async function callAgent<Role extends AgentRole>(call: AgentCall<Role>): Promise<AgentEnd<Reply<Role>>> {
  const adapter = ADAPTERS[call.agent.kind];
  const reader = adapter.reader(call);
  if (call.signal.aborted) return { kind: "interrupted", usage: reader.usage() };

  let job: AgentJob;
  try {
    // A CLI runs a prompt that starts with a slash as one of its own commands.
    job = adapter.job(call.prompt.trimStart().startsWith("/") ? { ...call, prompt: `Task:\n${call.prompt}` } : call);
  } catch (error) {
    if (!(error instanceof LoopError)) throw error;
    return { kind: "fatal", reason: error.message, usage: reader.usage() };
  }

  call.onSecrets(job.secrets);
  const conclusion = conclude(call, reader, await supervise(call, job, reader));
  const end = conclusion.kind === "answered" ? narrow(call.role, conclusion.value) : conclusion;
  return { ...end, usage: reader.usage() };
}

function conclude(call: AgentCall, reader: Reader, { end, state, stderr }: Supervised): Conclusion {
  if (end.kind !== "exited" && call.signal.aborted) return { kind: "interrupted" };
  const code = end.kind === "exited" ? end.code : undefined;
  const conclusion = end.kind === "exited" || state === "finished" ? reader.conclude(code) : undefined;
  if (conclusion) return conclusion;
  if (end.kind !== "exited" && state === "retrying") {
    return { kind: "transient", reason: "The model's API kept failing until the agent's time was up." };
  }

  const what = {
    exited: `The agent exited with code ${code} and no reply.`,
    "timed-out": `The agent was stopped after ${formatDuration(call.limits.totalMs)} (limits.agent).`,
    aborted: `The agent was stopped after ${formatDuration(call.limits.idleMs)} of silence (limits.idle).`,
  }[end.kind];
  const hosts = end.refusedHosts.join(", ");
  const reason = [what, hosts && `The sandbox refused ${hosts} (sandbox.allowHosts).`, stderr && `It said:\n${stderr}`];
  return { kind: "failed", reason: reason.filter(Boolean).join(" ") };
}
