import { setTimeout as sleep } from "node:timers/promises";
import type { AgentCall, AgentEnd } from "../../agents/call.ts";
import type { Reply } from "../../agents/replies.ts";
import { callAgent } from "../../agents/run.ts";
import type { AgentRole } from "../../config/authority.ts";
import { requireRoom } from "../../config/disk.ts";
import { formatDuration } from "../../config/duration.ts";
import { EXIT, LoopError } from "../../config/errors.ts";
import { agentFor, fallbackAgent } from "../../config/load.ts";
import type { AgentChoice, Config } from "../../config/schema.ts";
import { oneLine } from "../../firewall/text.ts";
import { openLog } from "../../state/logs.ts";
import { now, recordCall, spendOf } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import type { Workshop } from "../../verify/workshop.ts";
import type { Emit } from "../events.ts";
import { createBudget } from "./budget.ts";
import type { Stopper } from "./stopper.ts";

export type Question<Role extends AgentRole> = Pick<AgentCall<Role>, "role" | "prompt" | "workspace" | "subject"> & {
  /** Whose spend and logs these are. */
  id: string;
};

/** A reply, not yet redacted, or the agent's own failure. */
export type Answer<Role extends AgentRole> =
  { kind: "replied"; reply: Reply<Role> } | { kind: "failed"; reason: string };

/** Asks a fresh agent, and waits out what is no fault of the agent's. Throws when the run must stop. */
export type Ask = <Role extends AgentRole>(question: Question<Role>) => Promise<Answer<Role>>;

type Context = Workshop & Stopper & { state: State; emit: Emit };

const TRANSIENT_RETRIES = 5;
/** How soon to try again when a usage limit names no reset. */
const BLIND_WAIT_MS = 15 * 60_000;

export function createAsk(context: Context): Ask {
  const { config, halted, redact, emit } = context;
  const budget = createBudget(config, context.state.progress, halted);
  const limitedUntil = new Map<string, number>();
  const resetOf = (agent: AgentChoice): number => limitedUntil.get(JSON.stringify(agent)) ?? 0;
  const available = (agents: AgentChoice[]): AgentChoice | undefined =>
    agents.find((agent) => resetOf(agent) <= Date.now());

  return async (question) => {
    const agents = [agentFor(config, question.role), fallbackAgent(config) ?? []].flat();
    let [transients, limits, greedy] = [0, 0, false];
    let limitedSince: number | undefined;
    for (;;) {
      halted.throwIfAborted();
      const agent = available(agents);
      if (!agent) {
        limitedSince ??= Date.now();
        await waitForReset(context, Math.min(...agents.map(resetOf)), limitedSince);
        continue;
      }

      const end: AgentEnd<Reply<typeof question.role>> = await budget.spend(question.role, greedy, (budgetUsd) =>
        callOnce(context, question, agent, budgetUsd),
      );
      if (end.kind === "replied") return end;
      if (end.kind === "failed") return { kind: "failed", reason: redact(end.reason) };
      if (end.kind === "fatal") throw new LoopError(redact(end.reason));
      if (end.kind === "over-budget") greedy = true;
      if (end.kind === "transient") await backOff(context, ++transients, oneLine(redact(end.reason), 200));
      if (end.kind === "usage-limit") {
        const reset = nextTry(config, end.resetsAt, limits++);
        limitedUntil.set(JSON.stringify(agent), Math.max(reset, resetOf(agent)));
        const next = available(agents);
        const text = `${agent.kind} is at its usage limit, so ${next?.kind} takes over until it resets.`;
        if (next) emit({ type: "notice", text });
      }
    }
  };
}

async function callOnce<Role extends AgentRole>(
  { sandbox, repo, store, config, state, signal, addSecrets, redact, emit }: Context,
  { id, ...question }: Question<Role>,
  agent: AgentChoice,
  budgetUsd: number,
): Promise<AgentEnd<Reply<Role>>> {
  // Triage's log holds raw issue text, so it starts in quarantine and leaves once the issue proves ordinary.
  const log = openLog(state, id, question.role, question.role === "triage" ? "quarantine" : "logs");
  const [at, started] = [now(), Date.now()];
  try {
    log.write(`${redact(question.prompt)}\n\n=== ${agent.kind} ===`);
    const end = await callAgent({
      ...question,
      agent,
      sandbox,
      root: repo.root,
      limits: { totalMs: config.limits.agent, idleMs: config.limits.idle, budgetUsd },
      signal,
      onSecrets: addSecrets,
      onLine: (line) => log.write(redact(line)),
      onAction(said): void {
        const action = oneLine(redact(said), 200);
        log.write(`» ${action}`);
        emit({ type: "action", id, action });
      },
    });
    // An outage must not use up the calls that an issue is allowed.
    const isTurnedAway = end.kind === "usage-limit" || end.kind === "transient";
    if (isTurnedAway && !end.usage.costUsd && end.usage.outputTokens === 0) return end;
    // Running out of budget must always use some up, or the call would be repeated for ever.
    const costUsd = end.kind === "over-budget" ? Math.max(budgetUsd, end.usage.costUsd ?? 0) : end.usage.costUsd;
    const call = {
      ...end.usage,
      costUsd,
      at,
      role: question.role,
      agent: agent.kind,
      seconds: (Date.now() - started) / 1000,
    };
    recordCall(state.progress, id, call);
    emit({ type: "call", id, call, spend: spendOf(state.progress.all()) });
    // Whatever an agent made of a full disk is not held against it.
    requireRoom(store.scratch);
    return end;
  } finally {
    log.close();
  }
}

/** A reset that is already past gets a growing pause, so that it cannot make a busy loop. */
function nextTry({ limits }: Config, resetsAt: Date | undefined, earlierLimits: number): number {
  if (resetsAt && resetsAt.getTime() > Date.now()) return resetsAt.getTime();
  // The patrol allows no wait at all, and half of that would be a busy loop too.
  const blind = Math.min(BLIND_WAIT_MS, limits.wait / 2 || BLIND_WAIT_MS);
  return Date.now() + (resetsAt ? Math.min(BLIND_WAIT_MS, limits.backoff * 2 ** earlierLimits) : blind);
}

async function waitForReset(context: Context, reset: number, since: number): Promise<void> {
  const { wait } = context.config.limits;
  if (reset - since > wait) {
    throw new LoopError(
      `The agent is at its usage limit until ${new Date(reset).toLocaleString()}, which outlasts limits.wait ` +
        `(${formatDuration(wait)}). The work so far is kept: run again then, or set a fallback agent.`,
      EXIT.usageLimit,
    );
  }
  await pause(context, reset, "The agent is at its usage limit");
}

async function backOff(context: Context, failures: number, reason: string): Promise<void> {
  if (failures > TRANSIENT_RETRIES) {
    throw new LoopError(
      `The model failed ${failures} times in a row: ${reason}\nThe work so far is kept: run again later.`,
      EXIT.transient,
    );
  }
  await pause(
    context,
    Date.now() + context.config.limits.backoff * 2 ** (failures - 1),
    `The model failed (${reason})`,
  );
}

async function pause({ halted, emit }: Context, until: number, reason: string): Promise<void> {
  emit({ type: "wait", reason, until: new Date(until).toISOString() });
  // In short steps against the clock, because timers stand still while a laptop sleeps.
  while (Date.now() < until && !halted.aborted) {
    await sleep(Math.min(until - Date.now(), 30_000), undefined, { signal: halted }).catch(() => {});
  }
}
