import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { absentOn } from "../../trackers/github/answer.ts";
import type { GitHub } from "../../trackers/github/connect.ts";

const ACTIONS = "GET /repos/{owner}/{repo}/actions";
const EVENTS = ["schedule", "workflow_dispatch"];
const PAGE = { per_page: 100 };
const MAX_MATRIX_PAGES = 3;

const repository = z.object({ id: z.number() });
const run = z.object({
  id: z.int(),
  event: z.string(),
  head_branch: z.string().nullable(),
  workflow_id: z.int(),
  repository,
  head_repository: repository.nullish(),
});
const artifact = z.object({ id: z.int(), expired: z.boolean(), created_at: z.string() });
const job = z.object({ name: z.string(), started_at: z.string().nullish(), completed_at: z.string().nullish() });
const rule = z.object({ type: z.string(), reviewers: z.array(z.unknown()).optional() });

/** The newest state that this workflow left on the default branch. A fork's pull request can imitate all but that. */
export async function findPreviousState(
  github: GitHub,
  runId: string,
): Promise<{ run: number; artifact: number } | undefined> {
  const branch = github.repo.defaultBranch;
  const current = await github.request(`${ACTIONS}/runs/{runId}`, { runId }, { schema: run });
  const isOwn = ({ event, head_branch, repository, head_repository }: z.output<typeof run>): boolean =>
    EVENTS.includes(event) && head_branch === branch && head_repository?.id === repository.id;
  if (!isOwn(current))
    throw new LoopError(`The workflow runs only on ${branch}, on a schedule or by hand. Start it from there.`);

  const runs = [];
  for (const event of EVENTS) {
    const params = { workflow: current.workflow_id, branch, event, ...PAGE };
    const schema = z.object({ workflow_runs: z.array(run) });
    runs.push(...(await github.request(`${ACTIONS}/workflows/{workflow}/runs`, params, { schema })).workflow_runs);
  }
  for (const { id } of runs.filter(isOwn).sort((a, b) => b.id - a.id)) {
    const found = await findArtifact(github, id);
    if (found) return { run: id, artifact: found };
  }
  return undefined;
}

/** Any job of a run can upload under any name. So an artifact counts only if it was made while no matrix job ran. */
async function findArtifact(github: GitHub, runId: number): Promise<number | undefined> {
  for (const [name, maker] of Object.entries({ "loop-result": "Land", "loop-plan": "Plan" })) {
    const schema = z.object({ artifacts: z.array(artifact) });
    const { artifacts } = await github.request(`${ACTIONS}/runs/{runId}/artifacts`, { runId, name }, { schema });
    const kept = artifacts.filter(({ expired }) => !expired).sort((a, b) => b.id - a.id);
    const span = kept.length > 0 ? await findJob(github, runId, maker) : undefined;
    const made = kept.find(({ created_at }) =>
      maker === "Land"
        ? Date.parse(created_at) >= Date.parse(span?.started_at ?? "")
        : Date.parse(created_at) <= Date.parse(span?.completed_at ?? ""),
    );
    if (made) return made.id;
  }
  return undefined;
}

async function findJob(github: GitHub, runId: number, name: string): Promise<z.output<typeof job> | undefined> {
  const schema = z.object({ jobs: z.array(job) });
  for (let page = 1; page <= MAX_MATRIX_PAGES; page++) {
    const { jobs } = await github.request(`${ACTIONS}/runs/{runId}/jobs`, { runId, page, ...PAGE }, { schema });
    const found = jobs.find((each) => each.name === name);
    if (found || jobs.length < PAGE.per_page) return found;
  }
  return undefined;
}

/** GitHub creates a missing environment on first use, with no protection at all. */
export async function requireReviewers(github: GitHub, name: string): Promise<void> {
  const schema = z.object({ protection_rules: z.array(rule).default([]) });
  const found = await github
    .request("GET /repos/{owner}/{repo}/environments/{name}", { name }, { schema })
    .catch(absentOn(404));
  if (found?.protection_rules.some(({ type, reviewers }) => type === "required_reviewers" && reviewers?.length)) return;
  throw new LoopError(
    `The environment ${name} has no required reviewers, so no person approved this push, and nothing was pushed. ` +
      "Add them under Settings, Environments; or download the result and use import and publish.",
  );
}
