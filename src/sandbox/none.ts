import { type Backend, commandOf, type Prepared } from "./backend.ts";
import { inherited, NO_PROXY_VARIABLES, PROXY_VARIABLES } from "./environment.ts";
import { withLoan } from "./lend.ts";
import { runProcess } from "./process.ts";
import type { JobEnd } from "./sandbox.ts";

/** For a machine that is itself disposable: a clean environment and home, and no boundary. */
export const noneBackend: Backend = {
  kind: "none",
  overlays: false,
  run: (prepared) => withLoan(prepared, 0, () => run(prepared)),
};

async function run(prepared: Prepared): Promise<JobEnd> {
  const { job, network, home, tmp } = prepared;
  const open = network.model && (await import("./gateway.ts")).openGateway;
  const gateway = await open?.({ model: network.model, hosts: [], ports: [] }, { host: "127.0.0.1", port: 0 });
  try {
    const modelUrl = gateway && `http://127.0.0.1:${gateway.port}${gateway.modelPath}`;
    const command = commandOf(prepared, { workspace: job.workspace.dir, home, modelUrl }, tmp);
    // The job connects by itself, so it needs the user's proxy for everything but the gateway.
    const direct = ["127.0.0.1", ...Object.values(inherited(NO_PROXY_VARIABLES))].join(",");
    const env = { ...inherited(PROXY_VARIABLES), NO_PROXY: direct, no_proxy: direct, ...command.env };
    return { ...(await runProcess({ ...job, ...command, env })), refusedHosts: [] };
  } finally {
    await gateway?.close();
  }
}
