import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { pipeline, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { errorCode, messageOf } from "../config/errors.ts";
import { admit } from "./model-request.ts";
import { requestTo } from "./outbound.ts";
import type { ModelRoute } from "./sandbox.ts";

const CREDENTIALS = ["authorization", "x-api-key", "x-goog-api-key", "api-key", "cookie"];
const FRAMING = ["content-length", "content-type", "transfer-encoding", "trailer", "expect"];
/** With these, a server would act on another method or path than the one that was checked. */
const OVERRIDES = ["x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-rewrite-url"];
const HOP_BY_HOP = ["host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "upgrade"];

/** Sends a job's request to the model's API with the runner's credential, and resolves once it is answered in full. */
export async function forwardToModel(
  route: ModelRoute,
  rest: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const admission = await admit(route.endpoints, rest, request);
  if (admission.kind === "refused") {
    const { status, reason } = admission;
    const message = `The maintainer-loop gateway refused this request: ${reason}. See its docs/sandbox.md.`;
    const error = { type: "invalid_request_error", code: status, message };
    request.resume();
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
    return;
  }
  const target = new URL(route.upstream);
  const [path, query] = rest.split("?");
  // Only the path and the query are taken from the job, so it cannot name another host.
  target.pathname = target.pathname.replace(/\/$/, "") + path;
  target.search = [target.search.slice(1), query].filter(Boolean).join("&");
  const body = Buffer.from(admission.body);
  const headers = {
    ...without(request.headers, [...CREDENTIALS, ...FRAMING, ...OVERRIDES]),
    ...Object.fromEntries(Object.entries(route.headers).map(([name, value]) => [name.toLowerCase(), value])),
    ...(body.length > 0 && { "content-type": "application/json", "content-length": String(body.length) }),
  };
  await forward(target, { method: request.method, headers, body: Readable.from(body) }, response);
  await finished(response);
}

/** Streams a request to `target` and its answer back. Redirects are passed on, never followed. */
export async function forward(
  target: URL,
  { method, headers, body }: { method: string | undefined; headers: IncomingHttpHeaders; body: Readable },
  response: ServerResponse,
): Promise<void> {
  const fail = (error: unknown): void => {
    if (response.headersSent) response.destroy();
    else
      response
        .writeHead(502)
        .end(`The gateway could not reach ${target.host}: ${errorCode(error) ?? messageOf(error)}\n`);
  };
  const outgoing = await requestTo(target, { method, headers: without(headers, HOP_BY_HOP) }).catch(fail);
  if (!outgoing) return;
  outgoing.on("error", fail).on("response", (answer) => {
    response.writeHead(Math.max(answer.statusCode ?? 502, 100), without(answer.headers, HOP_BY_HOP)).flushHeaders();
    pipeline(answer, response, () => {});
  });
  // A job that is killed must not go on being billed.
  response.on("close", () => response.writableFinished || outgoing.destroy());
  if (response.destroyed) outgoing.destroy();
  else body.pipe(outgoing);
}

function without(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}
