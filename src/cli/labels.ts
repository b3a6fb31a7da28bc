import { EXIT, type ExitCode } from "../config/errors.ts";
import { openTracker } from "../trackers/open.ts";
import type { Input } from "./commands.ts";
import { print, printJson, table } from "./print.ts";
import { openProject } from "./project.ts";

export async function labelsCommand({ json }: Input<{ json: boolean }>): Promise<ExitCode> {
  const { repo, config } = await openProject();
  // Asking for the labels is consent to create them, whatever `tracker.write` says of issues.
  const tracker = await openTracker({ ...config.tracker, write: true }, repo.root);
  const labels = await tracker.createLabels();
  if (json) printJson({ tracker: tracker.name, labels });
  else
    print(
      `Labels of ${tracker.name}:`,
      ...table(
        labels.map(({ label, created }) => [label, created ? "created" : "ready"]),
        "  ",
      ),
    );
  return EXIT.finished;
}
