import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import type { Config } from "../../config/schema.ts";
import { absentOn } from "./answer.ts";
import { type Api, createApi } from "./api.ts";
import { answerCache } from "./cache.ts";
import { loginAdvice, tokenFor, tokensInEnvironment } from "./hosts.ts";
import { locate, type RepoName } from "./locate.ts";
import { lineTo, sender } from "./send.ts";

const named = z.object({ name: z.string(), owner: z.object({ login: z.string() }) });
const repository = named.extend({
  default_branch: z.string(),
  has_issues: z.boolean().default(true),
  archived: z.boolean().default(false),
  permissions: z.record(z.string(), z.boolean()).optional(),
  parent: named.nullish(),
});

export interface Repository extends RepoName {
  defaultBranch: string;
  hasIssues: boolean;
  archived: boolean;
  /** The user's role, such as `admin`, `push` and `triage`. A token may be allowed less. */
  permissions?: Record<string, boolean>;
}

export interface GitHub extends Api {
  /** Such as `github.com/owner/name`. */
  name: string;
  host: string;
  apiUrl: string;
  /** Where the issues are, under its current name. */
  repo: Repository;
  /** The remote that the user pushes to and its repository: a fork, or `repo` itself. */
  push: (RepoName & { remote: string }) | undefined;
  /** A variable's name or `gh`; undefined without a token. */
  tokenSource: string | undefined;
  secrets: string[];
  /** Whose token it is. Undefined without one, and for the token of an app or a workflow. */
  login(): Promise<string | undefined>;
}

export async function connectGitHub(settings: Config["tracker"], root: string, signal?: AbortSignal): Promise<GitHub> {
  const { host, apiUrl, repo: located, push } = await locate(settings, root);
  const token = await tokenFor(apiUrl);
  const send = sender(lineTo(apiUrl, token, signal));
  const cache = answerCache(root);

  const describe = async (wanted: RepoName): Promise<z.output<typeof repository>> => {
    const found = await createApi(send, cache, apiUrl, wanted)
      .request("GET /repos/{owner}/{repo}", {}, { schema: repository, cacheAs: "repository" })
      .catch(absentOn(404));
    if (found) return found;
    const advice = token ? `Give the token from ${token.source} access to it` : loginAdvice(apiUrl);
    throw new LoopError(
      `${host}/${wanted.owner}/${wanted.name} does not exist, or is private. Check tracker.repo and tracker.apiUrl. If it is private: ${advice}`,
    );
  };
  let found = await describe(located);
  // A fork that has turned its own issues on is a project of its own.
  if (found.parent && !found.has_issues && !settings.repo) found = await describe(nameOf(found.parent));

  const { default_branch: defaultBranch, has_issues: hasIssues, archived, permissions } = found;
  const repo = { ...nameOf(found), defaultBranch, hasIssues, archived, permissions };
  const api = createApi(send, cache, apiUrl, repo);
  let user: { login?: string } | undefined = token ? undefined : {};
  return {
    ...api,
    name: `${host}/${repo.owner}/${repo.name}`,
    host,
    apiUrl,
    repo,
    push: push && { remote: push.remote, ...(push.repo ?? nameOf(found)) },
    tokenSource: token?.source,
    secrets: [...new Set([...(token ? [token.value] : []), ...tokensInEnvironment()])],
    login: async () => {
      const view = { schema: z.object({ login: z.string() }), cacheAs: "user" };
      user ??= (await api.request("GET /user", {}, view).catch(absentOn(403, 404))) ?? {};
      return user.login;
    },
  };
}

function nameOf({ owner, name }: z.output<typeof named>): RepoName {
  return { owner: owner.login, name };
}
