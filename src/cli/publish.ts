import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { oneLine } from "../firewall/text.ts";
import { pushCommit } from "../git/push.ts";
import { preparePublication } from "../stages/publish/prepare.ts";
import { offerPull } from "../stages/publish/pulls.ts";
import type { Input } from "./commands.ts";
import { confirmed } from "./confirm.ts";
import { watchInterrupts } from "./interrupts.ts";
import { print, printError, printJson } from "./print.ts";
import { openProject } from "./project.ts";
import { hasEffect, parcelJson, publicationLines } from "./publish-view.ts";

type Options = Record<"perIssue" | "yes" | "json", boolean>;

export async function publishCommand({ perIssue = false, yes, json }: Input<Options>): Promise<ExitCode> {
  const project = await openProject();
  if (perIssue) printError("Running the gate for each fix on its own base.");
  let signal: AbortSignal | undefined;
  const publication = await preparePublication(project, { perIssue, interrupts: () => (signal = watchInterrupts()) });
  const { destination, overview, parcels, redact } = publication;
  const { remote, github } = destination;
  const say = json ? (): void => {} : print;
  const due = parcels.filter(hasEffect);
  const results = new Map(parcels.map((parcel) => [parcel, parcelJson(parcel, redact)]));
  say(...publicationLines(publication));

  try {
    if (due.length > 0 && !yes && !(await confirmed("Publishing", "Publish this?", json))) {
      say("Nothing was published.");
      return EXIT.workLeft;
    }
    for (const parcel of due) {
      signal?.throwIfAborted();
      const result = results.get(parcel);
      if (parcel.needsPush) {
        await pushCommit(project.repo, remote, parcel.tip, parcel.name).catch((error) => {
          throw error instanceof LoopError ? new LoopError(redact(error.message), error.exitCode) : error;
        });
        if (result) result.pushed = true;
        say(`Pushed ${parcel.name} to ${remote}.`);
      }
      if (!github || !parcel.compose) continue;
      const { pull, action } = await offerPull(github, parcel.name, parcel.compose);
      if (result?.pullRequest) Object.assign(result.pullRequest, { number: pull.number, url: pull.html_url, action });
      say(`Pull request #${pull.number} is ${action}: ${oneLine(pull.html_url, 300)}`);
    }
    return EXIT.finished;
  } finally {
    const urls = destination.targets.map(({ shown }) => shown);
    if (json) printJson({ remote, urls, complete: overview.complete, branches: [...results.values()] });
  }
}
