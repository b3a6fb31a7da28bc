import type { Network } from "./gateway.ts";
import type { JobEnd, ProcessEnd } from "./sandbox.ts";

/** A gateway on this machine's loopback. Both addresses hold its secret, since other jobs can reach the port. */
export interface SharedGateway {
  port: number | undefined;
  modelUrl: string | undefined;
  proxyUrl: string | undefined;
}

/** Runs `use` with a gateway on a port, or with none if the job has no use for one. */
export async function withSharedGateway(
  network: Network,
  use: (gateway?: SharedGateway) => Promise<ProcessEnd>,
): Promise<JobEnd> {
  if (!network.model && network.hosts.length === 0) return { ...(await use()), refusedHosts: [] };
  const { openGateway } = await import("./gateway.ts");
  const { port, secret, refusedHosts, close } = await openGateway(network, { host: "127.0.0.1", port: 0 });
  const end = await use({
    port,
    modelUrl: network.model && `http://127.0.0.1:${port}/${secret}`,
    proxyUrl: network.hosts.length > 0 ? `http://job:${secret}@127.0.0.1:${port}` : undefined,
  }).finally(close);
  return { ...end, refusedHosts: [...refusedHosts] };
}
