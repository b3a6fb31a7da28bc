import { join } from "node:path";
import { packageFile } from "../config/package-files.ts";
import { type Backend, commandOf, type Prepared } from "./backend.ts";
import { withLoan } from "./lend.ts";
import { INSIDE, machineMounts, overlay } from "./mounts.ts";
import { BRIDGE_FILES, type Bridge, runNamespace, withBridge } from "./namespace.ts";
import { findProgram } from "./paths.ts";
import type { JobEnd } from "./sandbox.ts";

const ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "localhost"];
const SOCKET = join(INSIDE.runner, "gateway.sock");
const MAX_LENT_MOUNTS = 200;

/** Linux: every job gets namespaces of its own from one bubblewrap process. */
export function bwrapBackend(program: string, overlays: boolean): Backend {
  // Not --new-session, which takes the sandbox's first process out of the group that dies with the runner.
  const ownSession = findProgram("setsid") ?? "/usr/bin/setsid";
  const run = (prepared: Prepared, workspace: string, workspaceMounts: string[]): Promise<JobEnd> =>
    withBridge(prepared, (bridge) => {
      const inside = { workspace, home: INSIDE.home, modelUrl: bridge?.modelUrl };
      const { argv, cwd, env } = commandOf(prepared, inside, "/tmp");
      const mounts = [
        ...machineMounts(prepared, overlays),
        ...workspaceMounts,
        ...(bridge ? bridgeMounts(bridge) : []),
      ];
      const options = [...ISOLATION, ...mounts, "--remount-ro", "/", "--chdir", cwd, "--info-fd", "4"];
      return runNamespace(prepared.job, {
        argv: [program, ...options, "--", ownSession, ...(bridge?.argv(INSIDE.runner, SOCKET) ?? []), ...argv],
        cwd: "/",
        env: { ...env, ...bridge?.env },
      });
    });
  return {
    kind: "bwrap",
    overlays,
    run: (prepared) => withWorkspace(prepared, overlays, (at, mounts) => run(prepared, at, mounts)),
  };
}

function withWorkspace(
  prepared: Prepared,
  overlays: boolean,
  use: (at: string, mounts: string[]) => Promise<JobEnd>,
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

function bridgeMounts({ socket }: Bridge): string[] {
  const files = BRIDGE_FILES.flatMap((name) => ["--ro-bind", packageFile(name), join(INSIDE.runner, name)]);
  return [...files, "--ro-bind", socket, SOCKET];
}
