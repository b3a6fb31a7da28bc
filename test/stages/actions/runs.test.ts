import { expect, test } from "vitest";
import { requireReviewers } from "../../../src/stages/actions/environment.ts";
import { findPreviousState } from "../../../src/stages/actions/runs.ts";
import { connectGitHub } from "../../../src/trackers/github/connect.ts";
import { fakeGitHub } from "../../support/fake-github.ts";
import { useGitHubEnv } from "../../support/fake-github-env.ts";
import { gitRepo } from "../../support/scratch.ts";

const at = (hour) => `2026-01-01T0${hour}:00:00Z`;
const jobs = [
  { name: "Plan", started_at: at(1), completed_at: at(3) },
  { name: "Land", started_at: at(5), completed_at: at(7) },
];
const plan = { name: "loop-plan", created_at: at(2), expired: false };
const result = { name: "loop-result", created_at: at(6), expired: false };

async function serve() {
  const github = await fakeGitHub();
  useGitHubEnv(github.env);
  return { github, client: await connectGitHub(github.settings as any, gitRepo({})) };
}

test("takes state only from this repository's own runs on the default branch, and from the job that makes it", async () => {
  const { github, client } = await serve();
  const own = {
    event: "schedule",
    head_branch: "main",
    workflow_id: 7,
    repository: { id: 1 },
    head_repository: { id: 1 },
  };
  const runs: any[] = [
    { artifacts: [plan, result] },
    { artifacts: [plan, { ...result, created_at: at(4) }], event: "workflow_dispatch" },
    { artifacts: [{ ...plan, created_at: at(4) }] },
    { artifacts: [{ ...result, expired: true }] },
    { artifacts: [result], head_repository: { id: 2 } },
    { artifacts: [result], event: "pull_request_target" },
    { artifacts: [result], head_branch: "topic" },
    { artifacts: [] },
  ].map((run, id) => ({ ...own, ...run, id }));
  github.route("GET R/actions/runs/:id", ({ params }) => ({ body: runs[params.id] }));
  github.route("GET R/actions/workflows/7/runs", () => ({ body: { workflow_runs: runs } }));
  github.route("GET R/actions/runs/:id/jobs", ({ params, query }) => ({
    body: { jobs: [...(query.filter === "all" ? jobs : []), ...(runs[params.id].again ?? [])] },
  }));
  github.route("GET R/actions/runs/:id/artifacts", ({ params, query }) => ({
    body: {
      artifacts: runs[params.id].artifacts
        .map((each, index) => ({ ...each, id: 100 + params.id * 10 + index }))
        .filter(({ name }) => name === query.name),
    },
  }));

  expect(await findPreviousState(client, "7")).toEqual({ run: 1, artifact: 110 });
  await expect(findPreviousState(client, "0")).rejects.toThrow("Run 1 has gone on from this one");

  // A re-run goes on from its first attempt, and what its own Plan leaves is newer than that.
  Object.assign(runs[7], { artifacts: [plan, result], again: [{ name: "Plan", started_at: at(8) }] });
  expect(await findPreviousState(client, "7")).toEqual({ run: 7, artifact: 171 });
  runs[7].again[0].completed_at = at(8);
  runs[7].artifacts = [{ ...plan, created_at: at(8) }, result, { ...result, created_at: at(9) }];
  expect(await findPreviousState(client, "7")).toEqual({ run: 7, artifact: 170 });

  runs[7].artifacts = [];
  runs[1].artifacts = [];
  expect(await findPreviousState(client, "7")).toEqual({ run: 0, artifact: 101 });
  runs[0].artifacts = [];
  expect(await findPreviousState(client, "7")).toBeUndefined();
  await expect(findPreviousState(client, "6")).rejects.toThrow("runs only on main");
});

test("publishing needs an environment with at least one required reviewer", async () => {
  const { github, client } = await serve();
  const rules = {
    timed: [{ type: "wait_timer" }],
    emptied: [{ type: "required_reviewers", reviewers: [] }],
    guarded: [{ type: "required_reviewers", reviewers: [{ type: "Team" }] }],
  };
  github.route(
    "GET R/environments/:name",
    ({ params }) => rules[params.name] && { body: { protection_rules: rules[params.name] } },
  );
  for (const name of ["missing", "timed", "emptied"])
    await expect(requireReviewers(client, name)).rejects.toThrow("no required reviewers");
  await expect(requireReviewers(client, "guarded")).resolves.toBeUndefined();
});
