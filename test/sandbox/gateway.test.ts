import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { openGateway } from "../../src/sandbox/gateway.ts";
import { scratchDir } from "../support/scratch.ts";
import { runnerEnv, webServer } from "./rig.ts";

async function gatewayTo(network) {
  const gateway = await openGateway(
    { model: undefined, hosts: [], ports: [], ...network },
    { host: "127.0.0.1", port: 0 },
  );
  onTestFinished(gateway.close);
  const send = (path, options = {}) =>
    request({ host: "127.0.0.1", port: gateway.port, path, agent: false, ...options });
  const ask = async (path, options = {}) => {
    const [answer] = await once(send(path, options).end(), "response");
    return { status: answer.statusCode, body: await text(answer) };
  };
  const curl = async (login, ...args) => {
    const proxy = ["-q", "-s", "--noproxy", "", "-x", `http://${login}@127.0.0.1:${gateway.port}`];
    return (await promisify(execFile)("curl", [...proxy, ...args]).catch((error) => error)).stdout;
  };
  return { ...gateway, base: `/${gateway.secret}`, login: `job:${gateway.secret}`, send, ask, curl };
}

/** An HTTPS server for `name`, whose certificate this process trusts until the test ends. */
async function secureServer(name, trusted = true) {
  const dir = scratchDir();
  const subject = ["-subj", `/CN=${name}`, "-keyout", "key", "-out", "cert"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject], { cwd: dir, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((file) => readFileSync(join(dir, file)));
  const server = https.createServer({ key, cert }, ({ headers }, response) =>
    response.end(`${headers.host} ${headers.key}`),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const create = tls.createSecureContext;
  const spy = vi.spyOn(tls, "createSecureContext");
  spy.mockImplementation((options) => create(trusted ? { ...options, ca: cert } : options));
  onTestFinished(() => {
    spy.mockRestore();
    server.close().closeAllConnections();
  });
  return (server.address() as any).port;
}

test("swaps the job's credentials for the runner's, below the upstream's own path", async () => {
  const model = await webServer();
  const { ask, base } = await gatewayTo({
    model: { upstream: `${model.url}/api/`, endpoints: ["GET /v1/messages"], headers: { "X-Api-Key": "real" } },
  });
  const headers = { authorization: "Bearer own", "x-api-key": "own", "x-goog-api-key": "own", "x-beta": "kept" };
  expect(await ask(`${base}/v1/messages?beta=true`, { headers })).toEqual({ status: 200, body: "served" });
  expect(model.requests[0].url).toBe("/api/v1/messages?beta=true");
  expect(model.requests[0].headers).toMatchObject({ "x-api-key": "real", "x-beta": "kept" });
  expect(JSON.stringify(model.requests[0].headers)).not.toContain("own");
});

test("streams the answer, and hangs up on the model when the job does", async () => {
  const model = await webServer((_question, response) => response.write("first"));
  const { send, base } = await gatewayTo({ model: { upstream: model.url, endpoints: ["POST /v1"], headers: {} } });
  const call = send(`${base}/v1`, { method: "POST" }).on("error", () => {});
  const [answer] = await once(call.end("{}"), "response");
  expect(String(await once(answer, "data"))).toBe("first");
  call.destroy();
  await vi.waitFor(() => expect(model.requests[0].socket.destroyed).toBe(true), 30_000);
});

test("the key cannot be steered to another host, or used without the secret", async () => {
  const other = await webServer();
  const model = await webServer((_request, response) => response.writeHead(307, { location: other.url }).end());
  const { ask, base } = await gatewayTo({
    model: { upstream: `${model.url}/api`, endpoints: ["GET /v1"], headers: { key: "real" } },
  });
  const host = `127.0.0.1:${other.port}`;
  for (const path of ["/v1", "/guess/v1"]) expect((await ask(path)).status, path).toBe(403);
  for (const rest of [`@${host}/v1`, `//${host}/v1`, "-x/v1"]) expect((await ask(base + rest)).status, rest).toBe(400);
  expect((await ask(`${base}/v1`, { headers: { host } })).status).toBe(307);
  expect(model.requests.map(({ url, headers }) => headers.host + url)).toEqual([`127.0.0.1:${model.port}/api/v1`]);
  expect(other.requests).toEqual([]);
});

test("an upstream that is down or has a bad certificate is a 502 with the cause", async () => {
  const down = await webServer();
  await once(down.server.close(), "close");
  const causes = {
    [down.url]: "ECONNREFUSED",
    [`https://localhost:${await secureServer("localhost", false)}`]: "CERT",
  };
  for (const [upstream, cause] of Object.entries(causes)) {
    const { ask, base } = await gatewayTo({ model: { upstream, endpoints: ["GET "], headers: {} } });
    expect(await ask(base)).toEqual({ status: 502, body: expect.stringContaining(cause) });
  }
});

test("reaches an HTTPS upstream", async () => {
  const host = `localhost:${await secureServer("localhost")}`;
  const { ask, base } = await gatewayTo({
    model: { upstream: `https://${host}`, endpoints: ["GET "], headers: { key: "real" } },
  });
  expect((await ask(base)).body).toBe(`${host} real`);
});

test("proxies to granted hosts only, and only for the job that knows the secret", async () => {
  const [allowed, other] = [await webServer(), await webServer()];
  const { curl, login, refusedHosts } = await gatewayTo({ hosts: [`127.0.0.1:${allowed.port}`] });
  for (const tunnel of [[], ["-p"]]) {
    expect(await curl(login, ...tunnel, allowed.url)).toBe("served");
    await curl("job:guess", ...tunnel, allowed.url);
    await curl(login, ...tunnel, other.url);
  }
  expect(allowed.requests.map(({ headers }) => headers["proxy-authorization"])).toEqual([undefined, undefined]);
  expect(other.requests).toEqual([]);
  expect([...refusedHosts]).toEqual([`127.0.0.1:${other.port}`]);
});

test("goes through the user's own proxy", async () => {
  const [port, proxy] = [await secureServer("model.test"), await webServer()];
  const tunnels: string[] = [];
  proxy.server.on("connect", ({ url, headers }, socket) => {
    tunnels.push(`${url} ${atob(headers["proxy-authorization"]!.slice(6))}`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket
      .on("error", () => {})
      .pipe(connect(port, "127.0.0.1").on("error", () => {}))
      .pipe(socket);
  });
  const url = proxy.url.replace("//", "//user:p%40ss@");
  runnerEnv({ https_proxy: url, http_proxy: url, no_proxy: "", NO_PROXY: "" });
  const model = { upstream: "https://model.test", endpoints: ["GET "], headers: { key: "real" } };
  const { ask, base, curl, login } = await gatewayTo({ model, hosts: ["*.packages.test"] });
  expect((await ask(base)).body).toBe("model.test real");
  expect(await curl(login, "-k", "https://a.packages.test")).toBe("a.packages.test undefined");
  expect(await curl(login, "http://a.packages.test/x")).toBe("served");
  expect(tunnels).toEqual(["model.test:443 user:p@ss", "a.packages.test:443 user:p@ss"]);
  expect(proxy.requests[0].url).toBe("http://a.packages.test/x");
});
