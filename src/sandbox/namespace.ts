import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command, Prepared } from "./backend.ts";
import { proxyEnvironment } from "./environment.ts";
import { kill } from "./kill.ts";
import { runProcess } from "./process.ts";
import type { Job, JobEnd, ProcessEnd } from "./sandbox.ts";

/** How a job with a network namespace of its own gets to its gateway. */
export interface Bridge {
  /** The gateway's socket. */
  socket: string;
  modelUrl: string | undefined;
  env: Record<string, string>;
  /** What to put before the job's arguments, given where it sees this package and the socket. */
  argv(packageRoot: string, socket: string): string[];
}

/** What the bridge needs of this package. */
export const BRIDGE_FILES = ["dist", "package.json"];

// Above the range from which Linux hands out ports.
const PORT = 61080;
const GATEWAY = `http://127.0.0.1:${PORT}`;

/** Runs `use` with a gateway on a Unix socket, or with none if the job may reach nothing. */
export async function withBridge(
  { network, dir }: Prepared,
  use: (bridge?: Bridge) => Promise<ProcessEnd>,
): Promise<JobEnd> {
  if (!network.model && network.hosts.length + network.ports.length === 0)
    return { ...(await use()), refusedHosts: [] };
  const { openGateway } = await import("./gateway.ts");
  // A socket's path may have only 107 bytes; this one is short wherever the cache folder is.
  const folder = openSync(dir, "r");
  try {
    const gateway = await openGateway(network, { path: `/proc/self/fd/${folder}/gateway.sock` });
    const end = await use({
      socket: join(dir, "gateway.sock"),
      modelUrl: network.model && `${GATEWAY}/${gateway.secret}`,
      env: network.hosts.length > 0 ? proxyEnvironment(GATEWAY) : {},
      argv: (root, socket) => [
        process.execPath,
        join(root, "dist/bridge.entry.js"),
        socket,
        `${PORT}`,
        network.ports.join(","),
      ],
    }).finally(gateway.close);
    return { ...end, refusedHosts: [...gateway.refusedHosts] };
  } finally {
    closeSync(folder);
  }
}

/** Runs a bubblewrap that has `--info-fd 4`, and waits until nothing in its process namespace is alive. */
export async function runNamespace(job: Job, command: Command): Promise<ProcessEnd> {
  let report = "";
  const onReport = (chunk: Buffer): void => {
    report += chunk;
  };
  try {
    return await runProcess({ ...job, ...command, onReport });
  } finally {
    const first = Number(/"child-pid": *(\d+)/.exec(report)?.[1]);
    if (first && readIfPresent(`/proc/${first}/comm`) === "bwrap\n") kill(first);
    for (let pause = 1; holdsProcesses(first) && pause < 10_000; pause *= 1.3) await sleep(pause);
  }
}

/** Every process in a namespace descends from its first, which becomes a zombie only after the others have died. */
function holdsProcesses(first: number): boolean {
  // A zombie has no children either, but not every kernel lists them.
  const children = readIfPresent(`/proc/${first}/task/${first}/children`);
  return children === undefined ? /\) [^ZX] [^)]*$/.test(readIfPresent(`/proc/${first}/stat`) ?? "") : children !== "";
}

function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}
