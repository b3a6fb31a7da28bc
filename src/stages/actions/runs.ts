import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import type { GitHub } from "../../trackers/github/connect.ts";

const ACTIONS = "GET /repos/{owner}/{repo}/actions";
const EVENTS = ["schedule", "workflow_dispatch"];
const PAGE = { per_page: 100 };
/** The artifacts that hold state, and the job that makes each. */
const MAKERS = { "loop-plan": "Plan", "loop-result": "Land" };

const repository = z.object({ id: z.number() });
const run = z.object({
  id: z.int(),
  event: z.string(),
  head_branch: z.string().nullable(),
  workflow_id: z.int(),
  repository,
  head_repository: repository.nullish(),
});
/** A time that has not come yet is NaN, which is neither before nor after any other. */
const time = z
  .string()
  .nullish()
  .transform((text) => Date.parse(text ?? ""));
const artifact = z.object({ id: z.int(), expired: z.boolean(), created_at: time });
const job = z.object({ name: z.string(), started_at: time, completed_at: time });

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
    // The next run would pass over whatever this one did, and do it again.
    if (found && id > current.id) throw new LoopError(`Run ${id} has gone on from this one. Start a new run instead.`);
    if (found) return { run: id, artifact: found };
  }
  return undefined;
}

/** Any job of a run can upload under any name. So an artifact counts only if it was made while its own job ran. */
async function findArtifact(github: GitHub, runId: number): Promise<number | undefined> {
  const kept = [];
  for (const [name, maker] of Object.entries(MAKERS)) {
    const schema = z.object({ artifacts: z.array(artifact) });
    const { artifacts } = await github.request(`${ACTIONS}/runs/{runId}/artifacts`, { runId, name }, { schema });
    kept.push(...artifacts.flatMap(({ id, expired, created_at }) => (expired ? [] : [{ id, maker, at: created_at }])));
  }
  const jobs = kept.length > 0 ? await listJobs(github, runId) : [];
  const genuine = kept.filter(({ maker, at }) =>
    jobs.some(({ name, started_at, completed_at }) => name === maker && started_at <= at && at <= completed_at),
  );
  return genuine.sort((a, b) => b.at - a.at || b.id - a.id)[0]?.id;
}

/** Those of every attempt, since a re-run goes on from what the attempt before it left. */
async function listJobs(github: GitHub, runId: number): Promise<z.output<typeof job>[]> {
  const schema = z.object({ jobs: z.array(job) });
  const all = [];
  for (let page = 1; ; page++) {
    const params = { runId, filter: "all", page, ...PAGE };
    const { jobs } = await github.request(`${ACTIONS}/runs/{runId}/jobs`, params, { schema });
    all.push(...jobs);
    if (jobs.length < PAGE.per_page) return all;
  }
}
