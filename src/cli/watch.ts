import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../config/duration.ts";
import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { configSchema } from "../config/schema.ts";
import { printable } from "../firewall/text.ts";
import { patrol } from "../stages/patrol/patrol.ts";
import type { PatrolEvent } from "../stages/patrol/post.ts";
import { createNotifier, type Notifier } from "../stages/watching/notify.ts";
import { now } from "../state/progress.ts";
import type { Input } from "./commands.ts";
import { createNarrator } from "./event-lines.ts";
import { reportFailure } from "./failure.ts";
import { watchInterrupts } from "./interrupts.ts";
import { paint, print, printError, printJson } from "./print.ts";
import { openProject } from "./project.ts";

export async function watchCommand({
  every,
  once,
  json,
}: Input<{ every: string; once: boolean; json: boolean }>): Promise<ExitCode> {
  const everyMs = every === undefined ? undefined : parseEvery(every);
  const signal = watchInterrupts();
  const project = await openProject();
  const show = json ? showJson : createShow();
  let notifier: Notifier = createNotifier(project, printError);
  if (!json && !once) {
    print(
      `Patrolling every ${formatDuration(everyMs ?? project.config.watch.every)}. Nothing is ever published. Ctrl-C stops it.`,
    );
  }

  try {
    return await patrol(project, {
      signal,
      emit(event): void {
        show(event);
        if (event.type === "needs-person") notifier.send(event);
        if (event.type === "patrol" && event.worked) {
          notifier.send({
            type: "patrol",
            status: event.status,
            text: "A patrol did some work. See maintainer-loop status.",
          });
        }
      },
      async rest(config): Promise<boolean> {
        await notifier.flush();
        if (once) return false;
        notifier = createNotifier({ ...project, config }, printError);
        await sleep(everyMs ?? config.watch.every, undefined, { signal }).catch(() => signal.throwIfAborted());
        return true;
      },
    });
  } catch (error) {
    const exitCode = reportFailure(error);
    await (exitCode === EXIT.interrupted ? notifier.flush() : notifier.ended({ command: "watch", exitCode }));
    return exitCode;
  }
}

function parseEvery(every: string): number {
  const { data } = configSchema.shape.watch.safeParse({ every });
  if (!data)
    throw new LoopError(`--every takes a duration from 10s to 1h, such as 5m, and not ${JSON.stringify(every)}.`);
  return data.every;
}

/** An action can quote an issue, and a service's log may be read by anyone. */
function showJson(event: PatrolEvent): void {
  if (event.type !== "action") printJson(event, 0);
}

function createShow(): (event: PatrolEvent) => void {
  const narrate = createNarrator();
  return (event) => {
    if (event.type === "patrol") print(`${paint.dim(now())} ${paint.bold(event.status)}: ${printable(event.text)}`);
    else if (event.type !== "needs-person") print(...narrate(event));
    else if (event.id !== "patrol") print(paint.yellow(`  ${printable(event.text)}`));
  };
}
