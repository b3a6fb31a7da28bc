import { basename } from "node:path";
import { EXIT, type ExitCode } from "../../config/errors.ts";
import { createRedactor } from "../../firewall/redact.ts";
import { oneLine } from "../../firewall/text.ts";
import type { Overview } from "../../state/overview.ts";
import { secretsInEnvironment } from "../../verify/workshop.ts";
import { waitingConcerns } from "../dossier/attention.ts";
import type { Emit, LoopEvent } from "../events.ts";
import type { Project } from "../milestone.ts";
import { HUNG, runNotifyCommand } from "./notify-command.ts";

/** `text` is one sentence, ready for a chat. It is made of ids and the runner's own words, and nobody else's. */
export type Notification = { type: string; text: string } & Record<string, unknown>;

export interface Ending {
  command: string;
  exitCode: ExitCode;
  /** Why the run stopped early. */
  reason?: string | undefined;
  overview?: Overview | undefined;
}

/** Only `ended` and `flush` wait, and nothing throws. Without a `notify` setting all of it does nothing. */
export interface Notifier {
  /** Sends `needs-person` for the events that call for one. */
  onEvent: Emit;
  /** Sends `ended`, and flushes. */
  ended(ending: Ending): Promise<void>;
  send(notification: Notification): void;
  flush(): Promise<void>;
}

const TIMEOUT_MS = 10_000;
const ENDINGS: Record<ExitCode, string> = {
  [EXIT.finished]: "finished",
  [EXIT.workLeft]: "ended with work left",
  [EXIT.usageLimit]: "stopped at a usage limit",
  [EXIT.transient]: "stopped because the model kept failing",
  [EXIT.cannotRun]: "could not go on",
  [EXIT.interrupted]: "was interrupted",
};

/** Runs the `notify` command once for each notification, one at a time and in order. */
export function createNotifier(project: Project, warn: (text: string) => void, timeoutMs = TIMEOUT_MS): Notifier {
  const { repo, config } = project;
  const repository = basename(repo.root);
  let queue = Promise.resolve();
  let newest = 0;
  let skipBefore = 0;
  let branch: string | undefined;
  let lastFault: string | undefined;

  const send = ({ type, text, ...rest }: Notification): void => {
    const [program, ...args] = config.notify ?? [];
    if (program === undefined) return;
    const number = ++newest;
    const message = { type, at: new Date().toISOString(), repository, branch, text: `${repository}: ${text}`, ...rest };
    queue = queue.then(async () => {
      if (number < skipBefore) return;
      const fault = await runNotifyCommand(program, args, repo.root, `${JSON.stringify(message)}\n`, timeoutMs);
      // A command that hangs would hold up the end of the run once for each notification in line.
      if (fault === HUNG) skipBefore = newest;
      if (fault && fault !== lastFault)
        warn(`The notify command, ${oneLine(program, 200)}, ${fault}. Check notify in loop/config.yaml.`);
      lastFault = fault;
    });
  };

  return {
    send,
    flush: () => queue,
    onEvent(event): void {
      if (event.type === "started") branch = event.branch;
      const need = needOf(event);
      if (need)
        send({ type: "needs-person", text: `${need.id} ${NEEDS[need.kind]}. See maintainer-loop inbox.`, ...need });
    },
    async ended({ command, exitCode, reason, overview }): Promise<void> {
      if (!config.notify) return;
      branch = overview?.milestone.branch ?? branch;
      // State that cannot be read is itself a reason to send word.
      const waiting = (await waitingConcerns(project).catch(() => [])).map(({ id, kind }) => ({ id, kind }));
      const landed = overview?.tasks.filter((task) => task.state === "landed").length ?? 0;
      send({
        type: "ended",
        text: `${command} ${ENDINGS[exitCode]}. ${landed} landed, ${waiting.length} waiting for you.`,
        command,
        exitCode,
        reason: reason && createRedactor(secretsInEnvironment(config))(reason),
        complete: overview?.complete ?? false,
        landed,
        waiting,
        costUsd: overview?.spend.costUsd ?? 0,
      });
      await queue;
    },
  };
}

const NEEDS = { held: "is held", blocked: "is blocked", moderator: "needs a moderator", answered: "was answered" };

function needOf(event: LoopEvent): { id: string; kind: keyof typeof NEEDS } | undefined {
  if (event.type === "settled" && (event.state === "held" || event.state === "blocked"))
    return { id: event.id, kind: event.state };
  if (event.type === "routed" && event.route === "moderator") return { id: event.id, kind: event.route };
  return event.type === "notice" && event.answered ? { id: event.answered, kind: "answered" } : undefined;
}
