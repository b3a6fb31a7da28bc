import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { absentOn } from "../../trackers/github/answer.ts";
import type { GitHub } from "../../trackers/github/connect.ts";

const rule = z.object({ type: z.string(), reviewers: z.array(z.unknown()).optional() });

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
