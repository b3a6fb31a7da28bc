import { onTestFinished } from "vitest";
import { startFakeGitHub } from "./fake-github-server.ts";

/** A stand-in for GitHub that lasts as long as the test. */
export async function fakeGitHub(options?) {
  const github = await startFakeGitHub(options);
  onTestFinished(github.close);
  return github;
}
