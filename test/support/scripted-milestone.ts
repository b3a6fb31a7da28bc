import { join } from "node:path";
import { workspaceIn } from "./real-agents.ts";
import { git } from "./scratch.ts";

const ROLE_BY_KEY = { route: "triage", tasks: "plan", outcome: "build", verdict: "review" };

/** The role that a request is for, by the first key of its reply's schema. The judge counts as `review`. */
export function roleOf({ schema, prompt }) {
  return ROLE_BY_KEY[(schema ?? JSON.parse(prompt.match(/^\{"type":"object".*/m)[0])).required[0]];
}

/**
 * A model's script for a whole milestone. Bug N is issue N, and has a `title`, a `problem`, its `source` file and the
 * shell commands `addTest`, `runTest` and `fix`.
 */
export function milestoneScript(bugs) {
  return (request) => {
    const workspace = workspaceIn(request);
    const { title, problem, source, addTest, runTest, fix } = bugs.find((bug) => request.prompt.includes(bug.title));
    const read = { read: join(workspace, source) };
    const spec = { title, problem, evidence: [{ path: source, line: 1, note: "The code." }], acceptance: [title] };
    const tasks = bugs.map((bug, at) => ({
      id: `T${at + 1}`,
      issue: at + 1,
      title: bug.title,
      files: [bug.source],
      after: [],
    }));
    const commands = [addTest, runTest, fix, runTest].map((command) => ({ shell: `cd ${workspace}\n${command}` }));
    return {
      triage: [read, { reply: { route: "queued", kind: "bug", spec } }],
      plan: [{ reply: { tasks } }],
      build: [...commands, { reply: { outcome: "done", subject: `fix: ${title}`, why: problem } }],
      review: [read, { reply: { verdict: "pass", findings: [] } }],
    }[roleOf(request)];
  };
}

/** Each commit on the branch, oldest first, as `issue proof files…`. */
export function landed(root, branch) {
  const format = "--format=%x00%(trailers:key=Loop-Issue,key=Loop-Proof,valueonly)";
  const commits = git(root, "log", "--reverse", "--name-only", format, `main..${branch}`).split("\0").slice(1);
  return commits.map((commit) => commit.trim().split(/\s+/).join(" "));
}
