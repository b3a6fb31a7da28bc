import picomatch from "picomatch";
import * as z from "zod";
import { absentOn } from "../trackers/github/answer.ts";
import type { GitHub } from "../trackers/github/connect.ts";
import type { Tree } from "./tree.ts";
import { field, jobsOf, parseWorkflow, triggersOf, WORKFLOW } from "./workflow.ts";

const checkRuns = z.object({ check_runs: z.array(z.object({ name: z.string() })) });

/** The checks that every pull request reports. Requiring any other would leave it pending for ever. */
export async function requiredChecks(github: GitHub, tree: Tree): Promise<string[]> {
  const branch = github.repo.defaultBranch;
  const real = await github
    .request("GET /repos/{owner}/{repo}/commits/{branch}/check-runs", { branch, per_page: 100 }, { schema: checkRuns })
    .catch(absentOn(403, 404, 422));
  const names = [...(await tree.files(WORKFLOW))].flatMap(([path, text]) => {
    const document = parseWorkflow(path, text);
    if (!runsOnEveryPull(triggersOf(document).pull_request, branch)) return [];
    return jobsOf(document).flatMap(({ id, job }) => {
      const name = String(field(document, job, "name") ?? id);
      const hasParts = job.has("uses") || field(document, field(document, job, "strategy"), "matrix");
      if (name.includes("${{") || (hasParts && job.has("if"))) return [];
      if (!hasParts) return [name];
      // A matrix or a called workflow reports under longer names, which only real runs tell.
      const isPart = (run: string): boolean => run.startsWith(`${name} (`) || run.startsWith(`${name} / `);
      return real?.check_runs.map((run) => run.name).filter(isPart) ?? [];
    });
  });
  return [...new Set(names)].sort();
}

function runsOnEveryPull(filters: Record<string, unknown> | null | undefined, branch: string): boolean {
  if (filters === undefined) return false;
  const { branches = "**", types = ["opened", "synchronize"], ...others } = filters ?? {};
  const globs = [branches].flat().map(String);
  const isAimedHere = !globs.some((glob) => glob.startsWith("!")) && picomatch.isMatch(branch, globs);
  return (
    isAimedHere &&
    Object.keys(others).length === 0 &&
    ["opened", "synchronize"].every((type) => [types].flat().includes(type))
  );
}
