// The tests' stand-in for GitHub, in a process of its own. Arguments: the number of issues, and a pull request's head.
import { startFakeGitHub } from "../test/support/fake-github-server.ts";

const [count, sha] = process.argv.slice(2);
const issues = Array.from({ length: Number(count) }, () => ({ body: "It gives 0. ".repeat(150) }));
const github = await startFakeGitHub({ issues, pulls: [{ sha, title: "Give 1 from module 1" }] });

// A hundred earlier nights whose artifacts have expired: the longest search that `actions previous` can have.
const own = {
  event: "schedule",
  head_branch: "main",
  workflow_id: 1,
  repository: { id: 1 },
  head_repository: { id: 1 },
};
const nights = Array.from({ length: 100 }, (_, at) => ({ ...own, id: at + 1 }));
github.route("GET R/actions/runs/:id", ({ params }) => ({ body: { ...own, id: Number(params.id) } }));
github.route("GET R/actions/workflows/1/runs", ({ query }) => ({
  body: { workflow_runs: query.event === "schedule" ? nights : [] },
}));
github.route("GET R/actions/runs/:id/artifacts", { body: { artifacts: [] } });
github.route("GET R/environments/:name", {
  body: { protection_rules: [{ type: "required_reviewers", reviewers: [{}] }] },
});

console.log(JSON.stringify({ tracker: github.settings, env: github.env }));
