import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageFile } from "../config/package-files.ts";
import { type Backend, commandOf, type Prepared } from "./backend.ts";
import { proxyEnvironment } from "./environment.ts";
import type { Gateway } from "./gateway.ts";
import { withLoan } from "./lend.ts";
import { INSIDE, machineMounts, overlay } from "./mounts.ts";
import { runProcess } from "./process.ts";
import type { JobEnd } from "./sandbox.ts";

// No --new-session: runProcess already starts a session without a terminal, and the sandbox's first process has to
// stay in that group, so that a kill reaches it even while bubblewrap is still starting.
const ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "localhost"];
// Above the range from which Linux hands out ports.
const GATEWAY_PORT = 61080;
const GATEWAY_URL = `http://127.0.0.1:${GATEWAY_PORT}`;
const MAX_LENT_MOUNTS = 200;

/** Linux: every job gets namespaces of its own from one bubblewrap process. */
export function bwrapBackend(program: string, overlays: boolean): Backend {
  return {
    kind: "bwrap",
    overlays,
    run: (prepared) =>
      withGateway(prepared, (gateway) =>
        withWorkspace(prepared, overlays, (workspace, mounts) =>
          runInside(
            prepared,
            [program, ...ISOLATION, ...machineMounts(prepared, overlays), ...mounts],
            workspace,
            gateway,
          ),
        ),
      ),
  };
}

async function withGateway({ network, dir }: Prepared, use: (gateway?: Gateway) => Promise<JobEnd>): Promise<JobEnd> {
  if (!network.model && network.hosts.length === 0 && network.ports.length === 0) return use();
  const { openGateway } = await import("./gateway.ts");
  // A socket's path may have only 107 bytes; this one is short wherever the cache folder is.
  const folder = openSync(dir, "r");
  try {
    const gateway = await openGateway(network, { path: `/proc/self/fd/${folder}/gateway.sock` });
    return await use(gateway).finally(gateway.close);
  } finally {
    closeSync(folder);
  }
}

function withWorkspace(
  prepared: Prepared,
  overlays: boolean,
  use: (workspace: string, mounts: string[]) => Promise<JobEnd>,
): Promise<JobEnd> {
  const { dir, loan, discardWrites } = prepared.job.workspace;
  // At the place where set-up ran, editable installs and scripts' first lines lead to the candidate's code.
  const at = loan?.root ?? INSIDE.workspace;
  if (prepared.grants.workspace === "read") return use(at, ["--ro-bind", dir, at]);
  if (discardWrites) return use(at, overlay(loan ? [loan.root, dir] : [dir], prepared.dir, at));
  return withLoan(prepared, overlays ? MAX_LENT_MOUNTS : 0, ({ mountPoints }) => {
    const lent = mountPoints.map((path, index) =>
      overlay([join(at, path)], join(prepared.dir, `${index}`), join(at, path)),
    );
    return use(at, ["--bind", dir, at, ...lent.flat()]);
  });
}

async function runInside(prepared: Prepared, bwrap: string[], workspace: string, gateway?: Gateway): Promise<JobEnd> {
  const { job, network } = prepared;
  const modelUrl = gateway && network.model && GATEWAY_URL + gateway.modelPath;
  const { argv, cwd, env } = commandOf(prepared, { workspace, home: INSIDE.home, modelUrl }, "/tmp");
  const bridge = gateway ? bridgeOf(prepared) : { mounts: [], argv: [] };
  let report = "";
  const end = await runProcess({
    ...job,
    argv: [
      ...bwrap,
      ...bridge.mounts,
      "--remount-ro",
      "/",
      "--chdir",
      cwd,
      "--info-fd",
      "4",
      "--",
      ...bridge.argv,
      ...argv,
    ],
    cwd: "/",
    env: { ...env, ...(network.hosts.length > 0 && proxyEnvironment(GATEWAY_URL)) },
    onReport: (chunk) => {
      report += chunk;
    },
  });
  await untilDead(/"child-pid": *(\d+)/.exec(report)?.[1]);
  return { ...end, refusedHosts: [...(gateway?.refusedHosts ?? [])] };
}

function bridgeOf({ dir, network }: Prepared): { mounts: string[]; argv: string[] } {
  const [socket, bridge] = [join(INSIDE.runner, "gateway.sock"), join(INSIDE.runner, "dist/bridge.entry.js")];
  const files = ["dist", "package.json"].flatMap((name) => ["--ro-bind", packageFile(name), join(INSIDE.runner, name)]);
  return {
    mounts: [...files, "--ro-bind", join(dir, "gateway.sock"), socket],
    argv: [process.execPath, bridge, socket, `${GATEWAY_PORT}`, network.ports.join(",")],
  };
}

/** The kernel lets a namespace's first process become a zombie only after every other one in it has died. */
async function untilDead(pid: string | undefined): Promise<void> {
  for (let pause = 1; pid && pause < 10_000; pause *= 1.3) {
    try {
      if (/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"))) return;
    } catch {
      return;
    }
    await sleep(pause);
  }
}
