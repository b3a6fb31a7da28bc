import { isDeepStrictEqual } from "node:util";
import { request } from "@octokit/request";
import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import type { Cache } from "./cache.ts";
import type { RepoName } from "./locate.ts";
import type { Call, Send } from "./send.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 500;

/** Fill the route's `{placeholders}`; the rest become the query or the body. `{owner}` and `{repo}` have defaults. */
export type Params = Record<string, unknown>;

/** What to keep of an answer, or of each item of a list. */
export interface View<Value> {
  schema: z.ZodType<Value>;
  /** Makes a GET conditional, which costs no quota while nothing changes. One name for each schema; it gives JSON. */
  cacheAs?: string;
}

export interface RequestOptions<Value> extends Partial<View<Value>> {
  follow?: boolean;
  /** Whether a POST that failed without an answer may be sent again. `look` is for finding out. */
  mayRepeat?: (look: Api) => Promise<boolean>;
}

/** Routes are written as in GitHub's documentation: `GET /repos/{owner}/{repo}/pulls/{number}`. */
export interface Api {
  request<Value = unknown>(route: string, params?: Params, options?: RequestOptions<Value>): Promise<Value>;
  paginate<Item = unknown>(route: string, params?: Params, view?: View<Item>): Promise<Item[]>;
  /** For lists too large to hold. */
  pages<Item = unknown>(route: string, params?: Params, view?: View<Item>): AsyncGenerator<Item[]>;
}

interface Fetched<Value> {
  value: Value;
  next?: string;
  unchanged: boolean;
}

export function createApi(send: Send, cache: Cache, apiUrl: string, repo: RepoName): Api {
  const callFor = (route: string, params: Params = {}): Call => {
    const defaults = route.includes("{owner}/{repo}") ? { owner: repo.owner, repo: repo.name } : {};
    const { method, url, body } = request.endpoint(route, { baseUrl: apiUrl, ...defaults, ...params });
    return { method, url, body: body || undefined, follow: true };
  };

  async function load<Value>(call: Call, view: Partial<View<Value>>, isFresh = false): Promise<Fetched<Value>> {
    const key = view.cacheAs && call.method === "GET" ? `${view.cacheAs} ${call.url}` : undefined;
    const known = key && !isFresh ? cache.get(key) : undefined;
    const { status, headers, data } = await send({ ...call, etag: known?.etag });
    if (known && status === 304) return { value: known.value as Value, next: known.next, unchanged: true };
    const value = view.schema ? narrow(data, view.schema, call) : (data as Value);
    const link = /<([^<>]*)>; ?rel="next"/.exec(String(headers.link))?.[1];
    const next = link && new URL(link, call.url).href;
    if (key && headers.etag) cache.set(key, { etag: String(headers.etag), value, next });
    return { value, next, unchanged: false };
  }

  async function* pages<Item>(route: string, params: Params = {}, item?: View<Item>): AsyncGenerator<Item[]> {
    const view = { schema: z.array(item?.schema ?? z.custom<Item>()), cacheAs: item?.cacheAs };
    const first = callFor(route, { per_page: PAGE_SIZE, ...params });
    const isLastOfAll = async (last: Item | undefined): Promise<boolean> =>
      params.direction === "asc" &&
      isDeepStrictEqual((await load(callFor(route, { ...params, direction: "desc", per_page: 1 }), view)).value, [
        last,
      ]);

    let url: string | undefined = first.url;
    for (let count = 0; url; count++) {
      if (count === MAX_PAGES) throw new LoopError(`${route} has more than ${MAX_PAGES} pages, which is the limit.`);
      let page: Fetched<Item[]> = await load({ ...first, url }, view);
      // A full last page keeps its ETag when a new page begins after it.
      if (page.unchanged && !page.next && page.value.length === PAGE_SIZE && !(await isLastOfAll(page.value.at(-1)))) {
        page = await load({ ...first, url }, view, true);
      }
      yield page.value;
      url = page.next;
    }
  }

  return {
    pages,
    request: async (route, params, { follow = true, mayRepeat, ...view } = {}) => {
      const ask = mayRepeat && ((look: Send) => mayRepeat(createApi(look, cache, apiUrl, repo)));
      return (await load({ ...callFor(route, params), follow, mayRepeat: ask }, view)).value;
    },
    paginate: async (route, params, view) => {
      const items = [];
      for await (const page of pages(route, params, view)) items.push(...page);
      return items;
    },
  };
}

function narrow<Value>(data: unknown, schema: z.ZodType<Value>, { url }: Call): Value {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [fault] = result.error.issues;
  throw new LoopError(
    `${url} did not answer as GitHub's API does (${fault?.path.join(".") || "answer"}: ${fault?.message}). Check tracker.apiUrl; on Enterprise Server it ends in /api/v3.`,
  );
}
