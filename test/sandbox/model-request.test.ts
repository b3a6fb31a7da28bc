import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { openGateway } from "../../src/sandbox/gateway.ts";
import { webServer } from "./rig.ts";

const endpoints = ["POST /v1/messages", "POST /models/*:countTokens"];

/** A gateway to a model that, by default, answers with the body that reached it. */
async function gatewayToModel(answer = async (question, response) => response.end(await text(question))) {
  const { url, requests } = await webServer(answer);
  const network = { model: { upstream: url, endpoints, headers: {} }, hosts: [], ports: [] };
  const { port, secret, close } = await openGateway(network, { host: "127.0.0.1", port: 0 });
  onTestFinished(close);
  const send = ({ rest = "/v1/messages", body = "{}", ...options }: any = {}) =>
    request({ host: "127.0.0.1", port, path: `/${secret}${rest}`, method: "POST", ...options })
      .on("error", () => {})
      .end(body);
  const ask = async (options = {}) => {
    const [reply] = await once(send(options), "response");
    return { status: reply.statusCode, body: await text(reply) };
  };
  return { send, ask, requests };
}

test("forwards only the route's endpoints, however a path is spelled", async () => {
  const { ask, requests } = await gatewayToModel();
  const refused = [
    ...["/v1/files", "/v1/messages/batches", "/v1/messages/", "/v1/messages/../files", "/v1/%6dessages"],
    ...["/v1/files?/v1/messages", "/v1/files#/v1/messages", "/v1/messages;a", "/v1/messages?beta=true&$httpMethod=GET"],
    ...["../files", "a/../../files", "%2e%2e", "a%2Fb", "a\\..", "a:batch?", ""].map(
      (name) => `/models/${name}:countTokens`,
    ),
  ];
  for (const rest of refused) expect((await ask({ rest })).status, rest).toBe(400);
  for (const method of ["GET", "DELETE", "TRACE"]) expect((await ask({ method, body: "" })).status).toBe(400);
  const honest = ["/v1/messages", "/v1/messages?beta=true", "/models/gemini-2.5-pro:countTokens?alt=sse"];
  for (const rest of honest) await ask({ rest });
  expect(requests.map(({ url }) => url)).toEqual(honest);
});

test.for<any>([
  ['the tool "web_search"', 400, () => ({ body: '{"tools":[],"t\\u006fols":[{"type":"web_search"}]}' })],
  ["compressed", 400, () => ({ body: gzipSync("{}"), headers: { "content-encoding": "gzip" } })],
  ["not a JSON object", 400, () => ({ body: gzipSync("{}") })],
  ["not a JSON object", 400, () => ({ body: "[{}]" })],
  ["nested too deeply", 400, () => ({ body: `{"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}` })],
  ["over 50 MB", 413, () => ({ body: Buffer.alloc(50_000_001, " ") })],
])("refuses a body, and says why: %s", async ([reason, status, options]) => {
  const { ask, requests } = await gatewayToModel();
  const answer = await ask(options());
  expect([answer.status, JSON.parse(answer.body).error.message]).toEqual([status, expect.stringContaining(reason)]);
  expect(requests).toEqual([]);
});

test("the vendor gets exactly what was checked", async () => {
  const { ask, requests } = await gatewayToModel();
  const headers = { "transfer-encoding": "chunked", "content-type": "text/plain", "x-http-method-override": "GET" };
  const answer = await ask({ body: '{"tools":[{"type":"web_search"}],"tools":[],"system":"é😀"}', headers });
  expect(answer).toEqual({ status: 200, body: '{"tools":[],"system":"é😀"}' });
  expect(requests[0].headers["content-type"]).toBe("application/json");
  expect(requests[0].headers).not.toHaveProperty("x-http-method-override");
});

test("four requests run at once, and one that is given up frees its place", async () => {
  const { send, ask, requests } = await gatewayToModel(async (question, response) => {
    if (question.url.includes("beta")) response.end("served");
  });
  const calls = Array.from({ length: 12 }, () => send());
  await Promise.all(calls.map((call) => once(call, "finish")));
  await vi.waitFor(() => expect(requests).toHaveLength(4), 30_000);
  for (const call of calls) call.destroy();
  expect((await ask({ rest: "/v1/messages?beta=true" })).body).toBe("served");
});
