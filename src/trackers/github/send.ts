import { setTimeout as sleep } from "node:timers/promises";
import { request } from "@octokit/request";
import pLimit from "p-limit";
import { EXIT, messageOf } from "../../config/errors.ts";
import { type Answer, GitHubError, rateLimitMs, said } from "./answer.ts";
import { hostOf, isLoopback, loginAdvice, type Token } from "./hosts.ts";

const RETRIES = 4;
const MAX_RATE_WAIT_MS = 200_000;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 30_000;

export interface Call {
  method: string;
  url: string;
  body?: unknown;
  etag?: string;
  /** Whether a GET follows redirects. A write never does: it would arrive as a GET and seem to have worked. */
  follow?: boolean;
  /** Asked before a failed POST is sent again; it may have taken effect. Without this it is sent once. */
  mayRepeat?: (look: Send) => Promise<boolean>;
}

/** Resolves to a success, a 304, or a failure that `mayRepeat` found harmless. Anything else throws a GitHubError. */
export type Send = (call: Call) => Promise<Answer>;

export interface Line {
  apiUrl: string;
  token: Token | undefined;
  signal?: AbortSignal;
  /** The pause between writes, and the first after a failure. */
  paceMs: number;
  wait(ms: number): Promise<unknown>;
}

export function lineTo(apiUrl: string, token: Token | undefined, signal?: AbortSignal): Line {
  const wait = (ms: number): Promise<void> => sleep(ms, undefined, { signal });
  return { apiUrl, token, signal, wait, paceMs: isLoopback(apiUrl) ? 5 : 1000 };
}

/** Sends one request at a time, as GitHub asks, and waits out short limits and failures. */
export function sender(line: Line): Send {
  const serially = pLimit(1);
  let nextWriteAt = 0;
  let limited: { until: number; error: GitHubError } | undefined;

  const send: Send = async (call) => {
    // Asking again before a limit ends risks a ban.
    if (limited && Date.now() < limited.until) throw limited.error;
    const tally = { limits: 0, waitedMs: 0, failures: 0, redirects: 0 };
    for (let url = call.url; ; ) {
      const isWrite = call.method !== "GET";
      if (isWrite && nextWriteAt > Date.now()) await line.wait(nextWriteAt - Date.now());
      const answer = await exchange(line, { ...call, url });
      if (isWrite) nextWriteAt = Date.now() + line.paceMs;
      const { status, headers } = answer;
      if (status === 304 || (status >= 200 && status < 300)) return answer;

      const limitMs = rateLimitMs(answer, tally.limits);
      if (limitMs !== undefined) {
        tally.waitedMs += limitMs;
        if (tally.waitedMs > MAX_RATE_WAIT_MS || tally.limits++ >= RETRIES) {
          const until = Date.now() + limitMs;
          limited = { until, error: limitError(line, answer, until) };
          throw limited.error;
        }
        await line.wait(limitMs);
      } else if (status === 0 || status >= 500) {
        if (tally.failures >= RETRIES || (call.method === "POST" && !call.mayRepeat)) throw failure(line, call, answer);
        await line.wait(line.paceMs * 2 ** tally.failures++);
        if (call.mayRepeat && !(await call.mayRepeat(send))) return answer;
      } else if (status < 400 && headers.location && !isWrite && call.follow && tally.redirects++ < MAX_REDIRECTS) {
        url = new URL(String(headers.location), url).href;
      } else throw failure(line, call, answer);
    }
  };
  return (call) => serially(send, call);
}

async function exchange({ apiUrl, token, signal }: Line, { method, url, body, etag }: Call): Promise<Answer> {
  if (new URL(url).origin !== new URL(apiUrl).origin) {
    const message = `${hostOf(apiUrl)} pointed to another server, ${new URL(url).origin}, which was not asked. If that is the API's real address, put it in tracker.apiUrl.`;
    throw new GitHubError(message, { status: 0, headers: {}, data: undefined });
  }
  const headers = {
    accept: "application/vnd.github+json",
    "user-agent": "maintainer-loop",
    "x-github-api-version": "2022-11-28",
    authorization: token && `Bearer ${token.value}`,
    "if-none-match": etag,
  };
  // On Node 20, AbortSignal.any() can lose a time-out to the garbage collector, and leaks on a long-lived signal.
  const stop = new AbortController();
  const abort = (): void => stop.abort(new Error(`nothing came for ${TIMEOUT_MS / 1000} s`));
  signal?.throwIfAborted();
  signal?.addEventListener("abort", abort);
  const timer = setTimeout(abort, TIMEOUT_MS);
  const options = { redirect: "manual", signal: stop.signal, log: { warn: () => {} } } as const;
  try {
    const answer = await request({ method: method as "GET", url, headers, data: body, request: options });
    // Octokit hands back JSON that was cut off as a string.
    const isCut =
      typeof answer.data === "string" && answer.status === 200 && /json/.test(`${answer.headers["content-type"]}`);
    return isCut ? { status: 0, headers: {}, data: { message: "the answer was cut off" } } : answer;
  } catch (error) {
    signal?.throwIfAborted();
    return (error as { response?: Answer }).response ?? { status: 0, headers: {}, data: { message: messageOf(error) } };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function limitError({ apiUrl, token }: Line, answer: Answer, until: number): GitHubError {
  const advice = token ? "Run again then." : `Without a token it is 60 requests an hour. ${loginAdvice(apiUrl)}`;
  const message = `The rate limit of ${hostOf(apiUrl)} lasts until ${new Date(until).toLocaleTimeString()}. ${advice}`;
  return new GitHubError(message, answer, EXIT.usageLimit);
}

function failure({ apiUrl, token }: Line, call: Call, answer: Answer): GitHubError {
  const { status, headers } = answer;
  const words = token ? said(answer).replaceAll(token.value, "***") : said(answer);
  const what = `${call.method} ${new URL(call.url).pathname} on ${hostOf(apiUrl)} ${status ? `gave ${status}` : "got no answer"}${words && ` (${words})`}.`;
  if (status === 0 || status >= 500) {
    return new GitHubError(`${what} Check the network, and run again later.`, answer, EXIT.transient);
  }
  if (status === 401) {
    const cause = token ? `The token from ${token.source} was refused.` : "This needs a token.";
    return new GitHubError(`${what} ${cause} ${loginAdvice(apiUrl)}`, answer);
  }
  const needed = status === 403 && headers["x-accepted-github-permissions"];
  return new GitHubError(needed ? `${what} Give the token this permission: ${needed}.` : what, answer);
}
