import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { isSigned, MAX_COMMENTS, revisionOf } from "../conventions.ts";
import type { Comment, Issue, IssueHead } from "../tracker.ts";
import { absentOn } from "./answer.ts";
import type { Api } from "./api.ts";
import type { GitHub } from "./connect.ts";

export const ISSUE = "/repos/{owner}/{repo}/issues/{number}";
/** Transferred, out of sight, deleted. */
export const GONE = [301, 404, 410];
/** GitHub's name for a deleted account. */
const GHOST = "ghost";

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
const user = z.object({ login: z.string(), type: z.string().optional() }).nullish();
const issue = z.object({
  number: z.int(),
  state: z.string(),
  title: text,
  body: text,
  user,
  locked: z.boolean().default(false),
  comments: z.int().default(0),
  labels: z.array(z.union([z.string(), z.object({ name: text }).transform(({ name }) => name)])).default([]),
  pull_request: z.object({}).nullish(),
});
const comment = z.object({ id: z.coerce.string(), body: text, user, created_at: z.string(), updated_at: z.string() });
const listed = issue.transform((item) => ({ head: headOf(item), isPull: Boolean(item.pull_request) }));

export type RemoteIssue = z.output<typeof issue>;
type RemoteComment = z.output<typeof comment>;

export function requireIssues(github: GitHub): void {
  if (github.repo.hasIssues) return;
  throw new LoopError(`${github.name} has issues turned off. Turn them on, or set tracker.repo to where they are.`);
}

export async function listOpen(github: GitHub): Promise<IssueHead[]> {
  requireIssues(github);
  // In this order new issues leave the earlier pages, and their ETags, as they were.
  const order = { state: "open", sort: "created", direction: "asc" };
  const items = await github.paginate("GET /repos/{owner}/{repo}/issues", order, { schema: listed, cacheAs: "heads" });
  const heads = new Map(items.flatMap(({ head, isPull }) => (isPull ? [] : [[head.number, head]])));
  return [...heads.values()].sort((a, b) => a.number - b.number);
}

export async function fetchIssue(github: GitHub, number: number): Promise<RemoteIssue | undefined> {
  const options = { schema: issue, cacheAs: "issue", follow: false };
  const found = await github.request(`GET ${ISSUE}`, { number }, options).catch(absentOn(...GONE));
  return found?.pull_request ? undefined : found;
}

export function headOf({ number, state, labels, title, body, comments }: RemoteIssue): IssueHead {
  return {
    number,
    open: state === "open",
    labels: labels.map((label) => label.toLowerCase()),
    revision: revisionOf(title, body),
    commentCount: comments,
  };
}

export async function readIssue(github: GitHub, number: number): Promise<Issue | undefined> {
  const found = await fetchIssue(github, number);
  const thread = found && (await readThread(github, found).catch(absentOn(...GONE)));
  if (!found || !thread) return undefined;
  const { title, body, locked } = found;
  const author = found.user?.login ?? GHOST;
  return { ...headOf(found), title, body, locked, author, maintainer: await isMaintainer(github, author), ...thread };
}

/** `author_association` names a relationship, not a permission, so it is not used. */
export async function isMaintainer(github: GitHub, login: string): Promise<boolean> {
  if (login.toLowerCase() === github.repo.owner.toLowerCase()) return true;
  if (!github.tokenSource || login === GHOST) return false;
  const view = { schema: z.object({ permission: z.string() }), cacheAs: "permission" };
  const found = await github
    .request("GET /repos/{owner}/{repo}/collaborators/{login}/permission", { login }, view)
    .catch(absentOn(403, 404, 422));
  return ["admin", "write", "push"].includes(found?.permission ?? "");
}

/** Whether the loop, as `login`, has posted the comment for `key`. */
export async function hasPosted(api: Api, login: string | undefined, number: number, key: string): Promise<boolean> {
  for await (const page of commentPages(api, number)) {
    if (page.some((item) => isBy(item, login) && isSigned(item.body, key))) return true;
  }
  return false;
}

async function readThread(github: GitHub, found: RemoteIssue): Promise<Pick<Issue, "comments" | "omittedComments">> {
  let newest: RemoteComment[] = [];
  let total = 0;
  for await (const page of found.comments > 0 ? commentPages(github, found.number) : []) {
    newest = [...newest, ...page].slice(-MAX_COMMENTS);
    total += page.length;
  }
  const login = newest.some(({ body }) => isSigned(body)) ? await github.login() : undefined;
  const comments = newest.map(
    (item): Comment => ({
      id: item.id,
      author: item.user?.login ?? GHOST,
      body: item.body,
      edited: item.updated_at !== item.created_at,
      own: isSigned(item.body) && isBy(item, login),
    }),
  );
  return { comments, omittedComments: total - comments.length };
}

function commentPages(api: Api, number: number): AsyncGenerator<RemoteComment[]> {
  return api.pages(`GET ${ISSUE}/comments`, { number }, { schema: comment, cacheAs: "comments" });
}

/** An app's token cannot learn its own login, but posts as a bot, which no stranger can. */
function isBy({ user }: RemoteComment, login: string | undefined): boolean {
  return login ? user?.login.toLowerCase() === login.toLowerCase() : user?.type === "Bot";
}
