import { EXIT, type ExitCode, messageOf } from "../config/errors.ts";
import { oneLine } from "../firewall/text.ts";
import { writeReport } from "../stages/close-out/report.ts";
import type { Emit } from "../stages/events.ts";
import { type Session, withSession } from "../stages/session/session.ts";
import { createNotifier } from "../stages/watching/notify.ts";
import { logEvent } from "../state/logs.ts";
import { type Overview, readOverview } from "../state/overview.ts";
import { withRunLock } from "../state/state.ts";
import { reportFailure } from "./failure.ts";
import { watchInterrupts } from "./interrupts.ts";
import { print, printError, printJson } from "./print.ts";
import { openProject } from "./project.ts";
import { statusJson, summaryLines } from "./summary.ts";
import { openView } from "./view.ts";

export interface Drive {
  command: string;
  json: boolean | undefined;
  callsNoAgent?: boolean;
  work(session: Session): Promise<void>;
  isDone(overview: Overview): boolean;
}

/** What every command that calls agents shares: the lock, interrupts, the view, `notify`, the report and the summary. */
export async function drive({ command, json, callsNoAgent, work, isDone }: Drive): Promise<ExitCode> {
  const signal = watchInterrupts();
  const project = await openProject();
  const { repo, state } = project;
  const view = await openView(json);
  const notifier = createNotifier(project, printError);
  const onEvent: Emit = (event) => {
    view.onEvent(event);
    notifier.onEvent(event);
  };
  let stopped: { exitCode: ExitCode; reason: string } | undefined;
  const stop = (error: unknown): string => {
    view.end();
    const exitCode = reportFailure(error);
    stopped ??= { exitCode, reason: oneLine(messageOf(error).split("\n", 1).join(), 400) };
    return stopped.reason;
  };

  await withRunLock(state, command, () =>
    withSession({ ...project, command, callsNoAgent, signal, onEvent }, async (session) => {
      await work(session).catch((error) => logEvent(state, { type: "notice", text: `Stopped. ${stop(error)}` }));
      await writeReport(project);
    }),
  ).catch(stop);
  view.end();
  // Whatever keeps the state from being read has most likely stopped the run, and has been reported.
  const overview = await readOverview(repo, state).catch((error) => void (stopped || stop(error)));
  const exitCode = stopped?.exitCode ?? (overview && isDone(overview) ? EXIT.finished : EXIT.workLeft);
  if (json) printJson({ type: "ended", exitCode, reason: stopped?.reason, ...(overview && statusJson(overview)) }, 0);
  else if (overview && exitCode !== EXIT.cannotRun) print("", ...(await summaryLines(repo, overview)));
  await notifier.ended({ command, exitCode, reason: stopped?.reason, overview });
  return exitCode;
}
