import type { Diagnosis } from "../../config/errors.ts";
import type { Config } from "../../config/schema.ts";
import { connectGitHub, type GitHub } from "./connect.ts";
import { loginAdvice } from "./hosts.ts";
import { requireIssues } from "./issues.ts";
import { writeBarrier } from "./writes.ts";

export async function diagnoseGitHub(settings: Config["tracker"], root: string): Promise<Diagnosis[]> {
  const github = await connectGitHub(settings, root);
  requireIssues(github);
  // A fine-grained token can see the repository and not its issues.
  await github.request("GET /repos/{owner}/{repo}/issues", { per_page: 1 });
  return [{ name: "tracker", status: "ok", detail: github.name }, await diagnoseAccess(github, settings.write)];
}

async function diagnoseAccess(github: GitHub, wantsWrites: boolean): Promise<Diagnosis> {
  const name = "tracker access";
  if (!github.tokenSource) {
    const detail = "no token: 60 requests an hour, no writes, and only the owner counts as a maintainer";
    return { name, status: "warning", detail, remedy: loginAdvice(github.apiUrl) };
  }
  const barrier = wantsWrites && (await writeBarrier(github));
  if (barrier) {
    const remedy = "Use the token of someone who may triage there, or set tracker.write: false.";
    return { name, status: "warning", detail: `labels and questions stay drafts: ${barrier}`, remedy };
  }
  const who = `${(await github.login()) ?? "an app"}, with the token from ${github.tokenSource}`;
  return { name, status: "ok", detail: `${who}; tracker.write is ${wantsWrites}` };
}
