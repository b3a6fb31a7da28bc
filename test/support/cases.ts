import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { project } from "./project.ts";

/**
 * Runs one milestone with an issue for each named case, numbered from 1. A case may have `issue` (front matter and
 * body) and its own `triage`, `build` and `review`.
 */
export async function runCases(cases, { command = "run", ...options }: any = {}) {
  const list = Object.values<any>(cases);
  const byIssue = (pick) => Object.fromEntries(list.map((each, at) => [at + 1, pick(each)]));
  const roles = ["triage", "build", "review"].map((role) => [
    role,
    byIssue((each) => each[role] ?? options.agent?.[role]),
  ]);
  const repo = await project({
    ...options,
    issues: byIssue((each) => each.issue ?? {}),
    agent: { ...options.agent, ...Object.fromEntries(roles) },
  });
  await options.before?.(repo);
  const run = await repo.loop(command);
  const status = await repo.status();
  const byName = (pick) => Object.fromEntries(Object.keys(cases).map((name, at) => [name, pick(at + 1)]));
  const task = (number) => status.tasks.find((each) => each.issue === number);
  const issue = (number) => status.issues.find((each) => each.number === number);
  const commits = repo.commits();
  const proof = (number) =>
    commits.find((message) => message.includes(`Loop-Issue: ${number}\n`))?.match(/Loop-Proof: (.*)/)?.[1];
  return {
    repo,
    run,
    status,
    /** By case: `landed: <proof>`, `<task state>: <reasons>`, or the issue's route and category. */
    outcomes: byName((number) => {
      if (task(number)) return `${task(number).state}: ${proof(number) ?? task(number).reasons.join(" ")}`;
      return [issue(number)?.route, issue(number)?.category].filter(Boolean).join(": ");
    }),
  };
}

/** The same expectation for every case. */
export function every(cases, expected) {
  return Object.fromEntries(Object.keys(cases).map((name) => [name, expected]));
}

/** The text of every file below `.loop/` that the runner wrote, quarantine aside. */
export function stateText(repo) {
  return filesBelow(repo, (path) => !/^(?:quarantine|issues)\//.test(path));
}

export function quarantineText(repo) {
  return filesBelow(repo, (path) => path.startsWith("quarantine/"));
}

function filesBelow(repo, wanted) {
  const paths = readdirSync(join(repo.dir, ".loop"), { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => wanted(path) && lstatSync(join(repo.dir, ".loop", path)).isFile());
  return files.map((path) => repo.read(join(".loop", path))).join("\n");
}
