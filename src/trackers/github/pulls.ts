import * as z from "zod";
import type { GitHub } from "./connect.ts";

const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s{0,9}|\s{1,9})(?:#|GH-|([\w.-]{1,100}\/[\w.-]{1,100})#|https:\/\/([\w.:-]{1,100}\/[\w.-]{1,100}\/[\w.-]{1,100})\/issues\/)(\d{1,9})\b/gi;

const pull = z
  .object({
    number: z.int(),
    title: z.string().nullish(),
    body: z.string().nullish(),
    base: z.object({ ref: z.string() }),
  })
  .transform(({ number, title, body, base }) => ({
    number,
    base: base.ref,
    closes: closingReferences(`${title ?? ""}\n.\n${body ?? ""}`),
  }));

/** For each issue that an open pull request would close, the oldest such pull request. */
export async function openPullRequests(github: GitHub): Promise<Map<number, number>> {
  const order = { state: "open", sort: "created", direction: "asc" };
  const pulls = await github.paginate("GET /repos/{owner}/{repo}/pulls", order, { schema: pull, cacheAs: "closing" });
  const here = ["", `${github.repo.owner}/${github.repo.name}`, github.name].map((name) => name.toLowerCase());
  return new Map(
    pulls
      .filter(({ base }) => base === github.repo.defaultBranch)
      .flatMap(({ number, closes }) =>
        closes.filter(({ repo }) => here.includes(repo)).map(({ issue }): [number, number] => [issue, number]),
      )
      .reverse(),
  );
}

function closingReferences(text: string): { repo: string; issue: number }[] {
  // Templates leave an example such as "Fixes #123" in a comment.
  const visible = text.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  return [...visible.matchAll(CLOSING)].map(([, name, url, issue]) => ({
    repo: (name ?? url ?? "").toLowerCase(),
    issue: Number(issue),
  }));
}
