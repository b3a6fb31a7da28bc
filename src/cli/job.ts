import { EXIT, type ExitCode } from "../config/errors.ts";
import type { Config } from "../config/schema.ts";
import type { LoopEvent } from "../stages/events.ts";
import type { Project } from "../stages/milestone.ts";
import { type Session, withSession } from "../stages/session/session.ts";
import { withRunLock } from "../state/state.ts";
import { createNarrator } from "./event-lines.ts";
import { watchInterrupts } from "./interrupts.ts";
import { print } from "./print.ts";

/** A job that waited as long as a laptop does would be ended by GitHub first. */
const LONGEST_WAIT_MS = 3_600_000;

/** A session in a job of the workflow. Tasks that are left are no failure here: only an error fails the job. */
export async function runJob(
  project: Project,
  command: string,
  work: (session: Session) => Promise<void>,
): Promise<ExitCode> {
  const { limits } = project.config;
  const config = { ...project.config, limits: { ...limits, wait: Math.min(limits.wait, LONGEST_WAIT_MS) } };
  const narrate = createNarrator();
  const onEvent = (event: LoopEvent): void => print(...narrate(forPublicLog(event)));
  const options = { ...project, config, command, signal: watchInterrupts(), onEvent };
  await withRunLock(project.state, command, () => withSession(options, work));
  return EXIT.finished;
}

/** Settings for a job after the first: it has a cap of its own, and leaves labels and questions to the next run. */
export function laterJob(config: Config, costUsd: number): Config {
  return { ...config, tracker: { ...config.tracker, write: false }, limits: { ...config.limits, costUsd } };
}

/** The log is public, so it gets what happened, and nothing that an agent wrote. */
function forPublicLog(event: LoopEvent): LoopEvent {
  if (event.type === "routed") return { ...event, detail: "" };
  if (event.type === "planned") return { ...event, title: "" };
  if (event.type === "settled") return { ...event, title: "", detail: "" };
  if (event.type === "refused") return { ...event, reason: "see the report" };
  if (event.type === "wait") return { ...event, reason: "The model is not available" };
  // A notice opens in the runner's own words.
  return event.type === "notice" ? { ...event, text: event.text.split(/(?<=\.) /, 1).join() } : event;
}
