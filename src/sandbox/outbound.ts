import { once } from "node:events";
import type { Agent } from "node:http";
import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Address } from "./hosts.ts";

export async function agentFor(_target: URL): Promise<Agent | undefined> {
  return undefined;
}

export async function dial({ host, port = 443 }: Address): Promise<Socket> {
  const socket = connect({ host, port, allowHalfOpen: true, noDelay: true });
  await once(socket, "connect");
  return socket;
}

/** Joins two connections until both have ended or one breaks. */
export function splice(near: Duplex, far: Duplex): void {
  if (near.destroyed) far.destroy();
  near.on("error", () => {}).on("close", () => (near.readableEnded && near.writableFinished) || far.destroy());
  far.on("error", () => near.destroy());
  near.pipe(far).pipe(near);
}
