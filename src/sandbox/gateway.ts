import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, ListenOptions, Socket } from "node:net";
import pLimit from "p-limit";
import { type Address, formatAddress, isAllowed, parseAddress } from "./hosts.ts";
import { forward, forwardToModel } from "./model-proxy.ts";
import { dial } from "./outbound.ts";
import type { ModelRoute } from "./sandbox.ts";

/** Everything that one job may reach. */
export interface Network {
  model: ModelRoute | undefined;
  hosts: string[];
  ports: number[];
}

export interface Gateway {
  /** Unless it listens on a Unix socket. */
  port: number | undefined;
  /** The first part of the model's path, and the proxy's password on a port: another job cannot guess it. */
  secret: string;
  refusedHosts: Set<string>;
  close(): Promise<void>;
}

const MAX_REFUSALS = 50;
const MAX_CONNECTIONS = 512;
/** Each is held in memory, and each is billed. A CLI makes one or two at a time. */
const MAX_MODEL_REQUESTS = 4;
const REFUSAL = "The maintainer-loop sandbox does not allow this host.\n";

/** One job's only way out: a reverse proxy to the model, and an HTTP proxy to the hosts and ports that it is granted. */
export async function openGateway(network: Network, at: ListenOptions): Promise<Gateway> {
  const secret = randomUUID();
  const modelPath = `/${secret}`;
  const login = `Basic ${Buffer.from(`job:${secret}`).toString("base64")}`;
  // Only its own job can reach a Unix socket.
  const isStranger = (request: IncomingMessage): boolean =>
    !at.path && request.headers["proxy-authorization"] !== login;
  const refusedHosts = new Set<string>();
  const rules = [...network.hosts, ...network.ports.map((port) => `localhost:${port}`)];
  const admits = (address: Address | undefined): address is Address => {
    if (address && isAllowed(rules, address)) return true;
    if (address && refusedHosts.size < MAX_REFUSALS) refusedHosts.add(formatAddress(address));
    return false;
  };

  const { model } = network;
  const inTurn = pLimit(MAX_MODEL_REQUESTS);
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const url = request.url ?? "";
    if (model && url.startsWith(modelPath)) {
      return inTurn(forwardToModel, model, url.slice(modelPath.length), request, response);
    }
    const target = URL.canParse(url) ? new URL(url) : undefined;
    if (target && isStranger(request)) return void response.writeHead(407, { "proxy-authenticate": "Basic" }).end();
    if (target?.protocol === "http:" && admits(parseAddress(`${target.hostname}:${target.port || 80}`))) {
      return forward(target, { method: request.method, headers: request.headers, body: request }, response);
    }
    response.writeHead(403).end(REFUSAL);
  };

  const sockets = new Set<Socket>();
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  server.on("connect", (request, socket: Socket, head) => {
    const address = parseAddress(request.url ?? "");
    socket.on("error", () => {});
    if (isStranger(request))
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic\r\n\r\n");
    else if (address?.port && admits(address)) void tunnel(address, socket, head);
    else socket.end(`HTTP/1.1 403 Forbidden\r\n\r\n${REFUSAL}`);
  });
  await once(server.listen(at), "listening");

  return {
    port: (server.address() as AddressInfo).port,
    secret,
    refusedHosts,
    close: async () => {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}

async function tunnel(address: Address, socket: Socket, head: Buffer): Promise<void> {
  try {
    const far = await dial(address);
    if (socket.destroyed) return void far.destroy();
    socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
    far.write(head);
    far.on("error", () => socket.destroy());
    // What the job sent last is still delivered.
    socket
      .on("close", () => far.destroySoon())
      .pipe(far)
      .pipe(socket);
  } catch {
    socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  }
}
