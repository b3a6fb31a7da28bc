import { EXIT, type ExitCode } from "../config/errors.ts";
import type { Emit } from "../stages/events.ts";
import { writeReport } from "../stages/report.ts";
import { type Session, withSession } from "../stages/session.ts";
import { type Overview, readOverview } from "../state/overview.ts";
import { withRunLock } from "../state/state.ts";
import { eventLines } from "./event-lines.ts";
import { reportFailure } from "./failure.ts";
import { watchInterrupts } from "./interrupts.ts";
import { print, printJson } from "./print.ts";
import { openProject } from "./project.ts";
import { statusJson, summaryLines } from "./summary.ts";

export interface Drive {
  command: string;
  json: boolean | undefined;
  work(session: Session): Promise<void>;
  isDone(overview: Overview): boolean;
}

/** What every command that calls agents shares: the lock, interrupts, the view, the report and the summary. */
export async function drive({ command, json, work, isDone }: Drive): Promise<ExitCode> {
  const signal = watchInterrupts();
  const project = await openProject();
  const onEvent: Emit = json ? (event) => printJson(event, 0) : (event) => print(...eventLines(event));

  const stopped = await withRunLock(project.state, command, () =>
    withSession({ ...project, command, signal, onEvent }, async (session) => {
      const code = await work(session).then(() => undefined, reportFailure);
      await writeReport(project);
      return code;
    }),
  );
  const overview = await readOverview(project.repo, project.state);
  const exitCode = stopped ?? (isDone(overview) ? EXIT.finished : EXIT.workLeft);
  if (json) printJson({ type: "ended", exitCode, ...statusJson(overview) }, 0);
  else if (exitCode !== EXIT.cannotRun) print("", ...summaryLines(overview));
  return exitCode;
}
