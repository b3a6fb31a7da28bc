import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type ExitCode, LoopError } from "../config/errors.ts";
import { makeArtifactFolder, writeArtifact } from "../stages/actions/artifact.ts";
import { overspend, readDeliveries } from "../stages/actions/deliveries.ts";
import { landBundles } from "../stages/actions/land.ts";
import { readDossier } from "../stages/dossier/dossier.ts";
import { readOverview } from "../state/overview.ts";
import { stateIn } from "../state/state.ts";
import type { Input } from "./commands.ts";
import { laterJob, runJob } from "./job.ts";
import { print } from "./print.ts";
import { openProject } from "./project.ts";
import { PAGE_DIFF_BUDGET, writePage } from "./report.ts";
import { summaryLines } from "./summary.ts";

export async function landCommand({ args, out }: Input<{ out: string }>): Promise<ExitCode> {
  const project = await openProject();
  const deliveries = readDeliveries(project.state, args.flatMap(filesAt));
  const folder = makeArtifactFolder(project.state, out);
  const config = laterJob(project.config, project.config.limits.costUsd + overspend(deliveries));
  const code = await runJob({ ...project, config }, "land", (session) =>
    landBundles(session, deliveries).finally(async () => {
      await writeArtifact(session, folder);
      const dossier = await readDossier({ ...project, state: stateIn(folder) }, PAGE_DIFF_BUDGET);
      await writePage(join(folder, "report.html"), dossier);
    }),
  );
  print("", ...(await summaryLines(project.repo, await readOverview(project.repo, project.state))).slice(0, 4));
  return code;
}

function filesAt(path: string): string[] {
  if (!existsSync(path)) throw new LoopError(`${path} does not exist. Name bundles, or a folder of them.`);
  return statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];
}
