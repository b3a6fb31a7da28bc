import * as z from "zod";
import { absentOn } from "../trackers/github/answer.ts";
import type { Api } from "../trackers/github/api.ts";

const VERSION = /^v?\d{1,9}(?:\.\d{1,9}){0,2}$/;
const MAX_TAGS = 1000;
const tag = z
  .object({ name: z.string(), commit: z.object({ sha: z.string() }) })
  .transform(({ name, commit }) => ({ name, commit: commit.sha }));

export type Version = z.output<typeof tag>;

/** An action's released versions, newest first; undefined if this host does not show the repository. */
export async function versionsOf(api: Api, action: string): Promise<Version[] | undefined> {
  const tags: Version[] = [];
  try {
    for await (const page of api.pages("GET /repos/{owner}/{repo}/tags", paramsOf(action), {
      schema: tag,
      cacheAs: "tags",
    })) {
      if (tags.push(...page) >= MAX_TAGS) break;
    }
  } catch (error) {
    return absentOn(403, 404, 451)(error);
  }
  const released = tags.filter(({ name }) => VERSION.test(name));
  return released.sort((a, b) => compare(b.name, a.name) || b.name.length - a.name.length);
}

/** The commit that a tag or branch names today, and the most exact name for it. */
export async function resolveRef(api: Api, action: string, ref: string): Promise<Version | undefined> {
  const view = { schema: z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) }) };
  for (const kind of ["tags", "heads"]) {
    const found = await api
      .request(`GET /repos/{owner}/{repo}/commits/${kind}/{ref}`, { ...paramsOf(action), ref }, view)
      .catch(absentOn(403, 404, 422, 451));
    if (!found) continue;
    const versions = (await versionsOf(api, action)) ?? [];
    const exact = versions.find(({ name, commit }) => commit === found.sha && name.startsWith(`${ref}.`));
    return { commit: found.sha, name: exact?.name ?? ref };
  }
  return undefined;
}

/** `v4` follows 4.9.0, so only the numbers that `version` has are compared. */
export function isBehind(version: string, latest: string): boolean {
  return VERSION.test(version) && compare(version, latest, version.split(".").length) < 0;
}

function compare(a: string, b: string, length = 3): number {
  const number = (version: string, place: number): number => Number(version.replace("v", "").split(".")[place] ?? 0);
  return Array.from({ length }, (_, place) => number(a, place) - number(b, place)).find(Boolean) ?? 0;
}

function paramsOf(action: string): Record<string, unknown> {
  const [owner, repo] = action.split("/");
  return { owner, repo };
}
