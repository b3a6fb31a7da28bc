import pLimit from "p-limit";
import type { Config } from "../../config/schema.ts";
import type { Tracker, Written } from "../tracker.ts";
import { connectGitHub } from "./connect.ts";
import { fetchIssue, headOf, isMaintainer, listOpen, readIssue } from "./issues.ts";
import { openPullRequests } from "./pulls.ts";
import { createLabels, postOnce, setLabel } from "./writes.ts";

export async function githubTracker(settings: Config["tracker"], root: string, signal?: AbortSignal): Promise<Tracker> {
  const github = await connectGitHub(settings, root, signal);
  // Each write looks before it acts, so two at once could both act.
  const serially = pLimit(1);
  const write = async (action: () => Promise<Written>): Promise<Written> =>
    settings.write ? serially(action) : { kind: "draft", reason: "tracker.write is false" };

  return {
    name: github.name,
    secrets: github.secrets,
    listOpen: () => listOpen(github),
    head: async (number) => {
      const issue = await fetchIssue(github, number);
      return issue && headOf(issue);
    },
    read: (number) => readIssue(github, number),
    openPullRequests: () => openPullRequests(github),
    isMaintainer: (login) => isMaintainer(github, login),
    setLabel: (number, label) => write(() => setLabel(github, number, label)),
    comment: (number, key, body) => write(() => postOnce(github, number, key, body)),
    createLabels: () => createLabels(github),
  };
}
