import { once } from "node:events";
import http, { type ClientRequest, type IncomingMessage, type RequestOptions } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { type Address, formatAddress, isLoopback } from "./hosts.ts";

/** Starts a request from the runner, through the user's own proxy if they have one for that host. */
export async function requestTo(target: URL, options: RequestOptions): Promise<ClientRequest> {
  const host = target.hostname.replace(/^\[|\]$/g, "");
  const proxy = proxyFor(host, target.href);
  if (!proxy) return send(target, options);
  const headers = { ...options.headers, host: target.host };
  if (target.protocol === "http:") return viaProxy(proxy, { ...options, headers, path: target.href });
  const socket = await dial({ host, port: Number(target.port || 443) });
  const tls = await import("node:tls");
  const createConnection = (): Socket => tls.connect({ socket, host, servername: isIP(host) ? undefined : host });
  return send(target, { ...options, headers, createConnection });
}

/** Opens a connection from the runner, through the user's own proxy if they have one for that host. */
export async function dial(address: Address): Promise<Socket> {
  const path = formatAddress(address);
  const proxy = proxyFor(address.host, `https://${path}`);
  if (!proxy) {
    const socket = connect({ host: address.host, port: address.port ?? 443, allowHalfOpen: true, noDelay: true });
    await once(socket, "connect");
    return socket;
  }
  const request = await viaProxy(proxy, { method: "CONNECT", path, headers: { host: path } });
  const [answer, socket, head] = (await once(request.end(), "connect")) as [IncomingMessage, Socket, Buffer];
  if (answer.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy at ${proxy.host} answered ${answer.statusCode}`);
  }
  socket.unshift(head);
  return socket;
}

function proxyFor(host: string, url: string): URL | undefined {
  const proxy = isLoopback(host) ? "" : getProxyForUrl(url);
  return proxy ? new URL(proxy) : undefined;
}

function viaProxy(proxy: URL, options: RequestOptions): Promise<ClientRequest> {
  const login = Buffer.from(`${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`);
  const headers = {
    ...options.headers,
    ...(proxy.username && { "proxy-authorization": `Basic ${login.toString("base64")}` }),
  };
  return send(new URL(proxy.origin), { ...options, headers });
}

async function send(url: URL, options: RequestOptions): Promise<ClientRequest> {
  const { request } = url.protocol === "https:" ? await import("node:https") : http;
  return request(url, options);
}
