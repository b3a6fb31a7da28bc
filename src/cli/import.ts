import { relative } from "node:path";
import { EXIT, type ExitCode } from "../config/errors.ts";
import { importArtifact } from "../stages/actions/import.ts";
import { readOverview } from "../state/overview.ts";
import { withRunLock } from "../state/state.ts";
import type { Input } from "./commands.ts";
import { print, printJson } from "./print.ts";
import { openProject } from "./project.ts";
import { statusJson, summaryLines } from "./summary.ts";

export async function importCommand({
  args: [path = ""],
  archive = false,
  json,
}: Input<{ archive: boolean; json: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  const archived = await withRunLock(project.state, "import", () => importArtifact(project, path, archive));
  const overview = await readOverview(project.repo, project.state);
  if (json) printJson({ ...statusJson(overview), archived });
  else {
    print(
      ...(archived ? [`The earlier state is kept in ${relative(process.cwd(), archived)}.`] : []),
      "Imported. What the artifact says of its commits is a claim until you run: maintainer-loop verify",
      "",
      ...(await summaryLines(project.repo, overview)),
    );
  }
  return EXIT.finished;
}
