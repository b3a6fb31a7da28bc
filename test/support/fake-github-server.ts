import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { addRoutes } from "./fake-github-routes.ts";

/**
 * A stateful stand-in for GitHub's REST API with one repository, `owner/project`. It runs in this process, so
 * start the CLI asynchronously. The token of a user is `token-<login>`; `token-app` is an app's.
 *
 *   const github = await startFakeGitHub({ issues: [{ title: "Crash" }] });
 *   github.route("GET R/environments/:name", ({ params }) => ({ body: { name: params.name } }));
 *   github.once("POST R/issues/:number/comments", { status: 502 });
 *
 * `R` stands for the repository's path. A handler gets `{ params, query, body, login, url }`, and answers
 * `{ status, headers, body }`, `{ list }` for a paged list, `{ drop: true }` to cut the connection, or nothing to
 * leave the request to an earlier route. It gets that route as a function in its second argument.
 */
export async function startFakeGitHub({ issues = [], pulls = [], repo = {}, roles = {} }: any = {}) {
  const routes = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, github.url);
    const sent = await text(request);
    const token = request.headers.authorization?.replace("Bearer ", "");
    const call = {
      method: request.method,
      path: url.pathname,
      url,
      query: Object.fromEntries(url.searchParams),
      body: sent ? JSON.parse(sent) : undefined,
      headers: request.headers,
      login: token?.replace("token-", ""),
    };
    const isKnown = !token || token.startsWith("token-");
    let answer = isKnown ? await dispatch(routes, call) : { status: 401, body: { message: "Bad credentials" } };
    if (answer.list) answer = pageOf(answer, url);
    const payload = answer.raw ?? JSON.stringify(answer.body);
    const etag = `W/"${createHash("sha1")
      .update(payload ?? "")
      .digest("hex")}"`;
    const isRead = request.method === "GET" && (answer.status ?? 200) === 200;
    const status = isRead && request.headers["if-none-match"] === etag ? 304 : (answer.status ?? 200);
    github.requests.push({ ...call, status });
    if (answer.drop) return request.socket.destroy();
    const headers = { "content-type": "application/json", ...(isRead && { etag }), ...answer.headers };
    response.writeHead(status, status === 304 ? { etag } : headers).end(status === 304 ? undefined : payload);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  let lastNumber = 0;
  const add = (fields) => {
    const number = fields.number ?? lastNumber + 1;
    lastNumber = Math.max(lastNumber, number);
    const defaults = { title: `Issue ${number}`, body: "", author: "reporter", state: "open", locked: false };
    const issue = { ...defaults, labels: [], comments: [], ...fields, number };
    github.issues.set(number, issue);
    return issue;
  };
  const github = {
    url,
    close: () => server.close().closeAllConnections(),
    /** For `tracker:` in the configuration, and for the environment. */
    settings: { kind: "github", repo: "owner/project", apiUrl: url, write: true, labels: [], ignoreLabels: [] },
    env: { GH_TOKEN: "token-maintainer" },
    repo: { name: "project", owner: { login: "owner" }, default_branch: "main", has_issues: true, ...repo },
    roles: { maintainer: "admin", ...roles },
    /** Issues and pull requests by number. Labels are names; comments are `{ author, body, edited }`. */
    issues: new Map(),
    labels: [],
    rulesets: [],
    requests: [],
    addIssue: add,
    /** `head` is `owner:branch`, and `files` is what the files endpoint lists. */
    addPull: ({ head = "reporter:patch", base = "main", sha = "0".repeat(40), files = [], ...fields }: any = {}) =>
      add({ ...fields, pull: { head, base, sha, files } }),
    /** The requests that cost quota. */
    charged: () => github.requests.filter(({ status }) => status !== 304),
    writes: () => github.requests.filter(({ method }) => method !== "GET"),
    route(pattern, handle) {
      const path = pattern.replace(/ R(?=\/|$)/, " /repos/owner/project").replace(/:(\w+)/g, "(?<$1>[^/]+)");
      routes.unshift({ matcher: new RegExp(`^${path}$`, "i"), handle: handle.call ? handle : () => handle });
    },
    /** Gives the next matching requests these answers, one each. */
    once(pattern, ...answers) {
      github.route(pattern, (call, next) => {
        const answer = answers.shift();
        return answer?.call ? answer(call, next) : answer;
      });
    },
  };
  addRoutes(github);
  issues.forEach(github.addIssue);
  pulls.forEach(github.addPull);
  return github;
}

async function dispatch([route, ...earlier]: any[], call) {
  if (!route) return { status: 404, body: { message: "Not Found" } };
  const next = () => dispatch(earlier, call);
  const match = route.matcher.exec(`${call.method} ${call.path}`);
  if (!match) return next();
  const params = Object.entries<string>(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
  return (await route.handle({ ...call, params: Object.fromEntries(params) }, next)) ?? next();
}

/** Pages by an opaque cursor, so that only a client that follows `Link` gets further. `show` sees only the page. */
function pageOf({ list, show = (item) => item }, url) {
  const start = Number.parseInt(url.searchParams.get("after") ?? "0", 36);
  const end = start + Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const next = new URL(url);
  next.searchParams.set("after", end.toString(36));
  return {
    body: list.slice(start, end).map(show),
    headers: end < list.length ? { link: `<${next}>; rel="next"` } : {},
  };
}
