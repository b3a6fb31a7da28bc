import { EXIT, type ExitCode } from "../config/errors.ts";
import { oneLine } from "../firewall/text.ts";
import { approve } from "../stages/decide/approve.ts";
import { type Choice, choose } from "../stages/decide/choose.ts";
import type { Decided } from "../stages/decide/decided.ts";
import { deny } from "../stages/decide/deny.ts";
import { readFeedback } from "../stages/decide/feedback.ts";
import { readInbox } from "../stages/decide/items.ts";
import type { Project } from "../stages/milestone.ts";
import { mark } from "../state/inbox-marks.ts";
import { activeRun } from "../state/state.ts";
import type { Input } from "./commands.ts";
import { paint, print, printJson, table } from "./print.ts";
import { openProject } from "./project.ts";

type Options = { json: boolean };

export function approveCommand(input: Input<Options>): Promise<ExitCode> {
  return decide(input, approve);
}

export function denyCommand(input: Input<Options & { reason: string }>): Promise<ExitCode> {
  const missing = 'deny needs a reason, which later attempts see. Add: --reason "what is wrong, or what to do instead"';
  return decide(input, (project, choices) => deny(project, choices, readFeedback(input.reason, missing)));
}

export function deferCommand(input: Input<Options>): Promise<ExitCode> {
  return decide(input, async ({ state }, choices) => {
    const items = choices.map(({ item }) => item);
    mark(state, "deferred", items);
    return items.map(({ id }) => ({ id, text: "Deferred until it changes, or until the next milestone." }));
  });
}

async function decide(
  { args, json }: Input<Options>,
  act: (project: Project, choices: Choice[]) => Promise<Decided[]>,
): Promise<ExitCode> {
  const project = await openProject();
  return reportDecisions(project, await act(project, choose(await readInbox(project), args)), json);
}

export function reportDecisions(project: Project, decided: Decided[], json: boolean | undefined): ExitCode {
  if (json) printJson({ decided });
  else {
    print(...table(decided.map(({ id, text }) => [paint.bold(id), oneLine(text, 1000)])));
    if (decided.some(({ runs }) => runs)) print(nextRun(project));
  }
  return decided.some(({ failed }) => failed) ? EXIT.workLeft : EXIT.finished;
}

export function nextRun({ state }: Project): string {
  return activeRun(state)
    ? "A run is at work. What it does not get to is left for the next: maintainer-loop run"
    : "Next: maintainer-loop run";
}
