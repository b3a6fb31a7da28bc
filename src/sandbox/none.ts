import { type Backend, commandOf, type Prepared } from "./backend.ts";
import { inherited, NO_PROXY_VARIABLES, PROXY_VARIABLES } from "./environment.ts";
import { runProcess } from "./process.ts";
import { withRelocatedLoan } from "./relocate.ts";
import type { JobEnd } from "./sandbox.ts";
import { withSharedGateway } from "./shared-loopback.ts";

/** For a machine that is itself disposable: a clean environment and home, and no boundary. */
export const noneBackend: Backend = {
  kind: "none",
  overlays: false,
  run: (prepared) => withRelocatedLoan(prepared, () => run(prepared)),
};

function run(prepared: Prepared): Promise<JobEnd> {
  const { job, network, home, tmp } = prepared;
  return withSharedGateway({ model: network.model, hosts: [], ports: [] }, (gateway) => {
    const command = commandOf(prepared, { workspace: job.workspace.dir, home, modelUrl: gateway?.modelUrl }, tmp);
    // The job connects by itself, so it needs the user's proxy for everything but the gateway.
    const direct = ["127.0.0.1", ...Object.values(inherited(NO_PROXY_VARIABLES))].join(",");
    const env = { ...inherited(PROXY_VARIABLES), NO_PROXY: direct, no_proxy: direct, ...command.env };
    return runProcess({ ...job, ...command, env });
  });
}
