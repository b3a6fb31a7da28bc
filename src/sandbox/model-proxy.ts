import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { errorCode, messageOf } from "../config/errors.ts";
import { requestTo } from "./outbound.ts";
import type { ModelRoute } from "./sandbox.ts";

const CREDENTIALS = ["authorization", "x-api-key", "x-goog-api-key", "api-key", "cookie"];
const HOP_BY_HOP = ["host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "upgrade"];

/** Sends a job's request to the model's API with the runner's credential. `rest` follows the job's base URL. */
export async function forwardToModel(
  route: ModelRoute,
  rest: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const target = new URL(route.upstream);
  const prefix = target.pathname.replace(/\/$/, "");
  const [path = "", ...query] = rest.split("?");
  // Only the path and the query are taken from the job, so it cannot name another host.
  target.pathname = prefix + path;
  target.search = [target.search.slice(1), query.join("?")].filter(Boolean).join("&");
  // TRACE would echo the credential.
  if (request.method === "TRACE" || /\.\.|%2e/i.test(path) || !`${target.pathname}/`.startsWith(`${prefix}/`)) {
    response.writeHead(403).end("The gateway forwards only requests to the model's API.\n");
    return;
  }
  const own = Object.entries(route.headers).map(([name, value]) => [name.toLowerCase(), value]);
  await forward(target, { ...without(request.headers, CREDENTIALS), ...Object.fromEntries(own) }, request, response);
}

/** Streams a request to `target` and its answer back. Redirects are passed on, never followed. */
export async function forward(
  target: URL,
  headers: IncomingHttpHeaders,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const fail = (error: unknown): void => {
    if (response.headersSent) response.destroy();
    else
      response
        .writeHead(502)
        .end(`The gateway could not reach ${target.host}: ${errorCode(error) ?? messageOf(error)}\n`);
  };
  const outgoing = await requestTo(target, { method: request.method, headers: without(headers, HOP_BY_HOP) }).catch(
    fail,
  );
  if (!outgoing) return;
  outgoing.on("error", fail).on("response", (answer) => {
    response.writeHead(Math.max(answer.statusCode ?? 502, 100), without(answer.headers, HOP_BY_HOP)).flushHeaders();
    pipeline(answer, response, () => {});
  });
  // A job that is killed must not go on being billed.
  response.on("close", () => response.writableFinished || outgoing.destroy());
  if (response.destroyed) outgoing.destroy();
  else request.pipe(outgoing);
}

function without(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}
