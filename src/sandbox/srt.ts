// srt's SandboxManager is one per process, with one proxy and one allow-list, and opens /tmp/claude to every command.
// So this uses the two functions beneath it, which the exact pin keeps stable, and each job keeps its own gateway.
import { join } from "node:path";
import { LoopError, messageOf } from "../config/errors.ts";
import { packageFile } from "../config/package-files.ts";
import { removeTree } from "../config/remove-tree.ts";
import { type Backend, commandOf, type Prepared } from "./backend.ts";
import { PROXY_VARIABLES, proxyEnvironment } from "./environment.ts";
import { blankFor, PROC } from "./mounts.ts";
import { BRIDGE_FILES, runNamespace, withBridge } from "./namespace.ts";
import { entryAt, freshFolder, isWithin, namesIn, realPath } from "./paths.ts";
import { runProcess } from "./process.ts";
import { withRelocatedLoan } from "./relocate.ts";
import type { JobEnd } from "./sandbox.ts";
import { withSharedGateway } from "./shared-loopback.ts";

// The job's arguments follow srt's command line, so they are never quoted.
const RUN_ARGUMENTS = 'exec "$0" "$@"';
// srt points these at a shared folder and at its own proxy.
const RESTORE = `export TMPDIR="$LOOP_TMP"; unset ALL_PROXY all_proxy GRPC_PROXY grpc_proxy ${PROXY_VARIABLES.join(" ")}
[ -z "$LOOP_PROXY" ] || export ${PROXY_VARIABLES.map((name) => `${name}="$LOOP_PROXY"`).join(" ")}; unset LOOP_TMP LOOP_PROXY`;
const MACOS_DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd", "/dev/dtracehelper", "/dev/autofs_nowait"];
// The top-level links /etc, /tmp and /var lead in there, and must stay readable themselves.
const MACOS_PARENTS = ["/", "/private", "/private/var"];

/** macOS: a Seatbelt profile for each job. */
export async function srtOnMacos(): Promise<Backend> {
  const srt = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js").catch(notInstalled);
  const folders = MACOS_PARENTS.flatMap((parent) => namesIn(parent).map((name) => join(parent, name))).filter(
    (path) => entryAt(path)?.isDirectory() && !MACOS_PARENTS.includes(path),
  );
  return backendOf((prepared, tmp, write) =>
    withSharedGateway(prepared.network, (gateway) => {
      const { job, grants, home, read } = prepared;
      const { argv, cwd, env } = commandOf(
        prepared,
        { workspace: job.workspace.dir, home, modelUrl: gateway?.modelUrl },
        tmp,
      );
      const wrapped = srt.wrapCommandWithSandboxMacOS({
        command: `${RESTORE}; ${RUN_ARGUMENTS}`,
        binShell: "/bin/sh",
        needsNetworkRestriction: true,
        httpProxyPort: gateway?.port,
        allowLocalBinding: grants.allPorts,
        allowUnixSockets: write,
        readConfig: {
          denyOnly: [...folders, ...grants.hidden, "/dev/ttys*"],
          allowWithinDeny: [...read, realPath(job.workspace.dir), ...write],
        },
        // srt pins the parents of a denied path, so the job cannot put a link in the place of one of its folders.
        writeConfig: {
          allowOnly: [...write, ...MACOS_DEVICES],
          denyWithinAllow: write.map((dir) => join(dir, ".loop-pin")),
        },
      });
      const proxy = gateway?.proxyUrl ?? "";
      const own = { ...(proxy && proxyEnvironment(proxy)), LOOP_TMP: tmp, LOOP_PROXY: proxy };
      return runProcess({
        ...job,
        argv: ["/bin/sh", "-c", `exec ${wrapped} "$@"`, "sh", ...argv],
        cwd,
        env: { ...env, ...own },
      });
    }),
  );
}

/** Linux, where srt drives bubblewrap. It is how the back end is tested without a Mac. */
export async function srtOnLinux(bwrap: string): Promise<Backend> {
  const srt = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js").catch(notInstalled);
  return backendOf((prepared, tmp, write) =>
    withBridge(prepared, async (bridge) => {
      const { job, grants, home, read } = prepared;
      const { argv, cwd, env } = commandOf(
        prepared,
        { workspace: job.workspace.dir, home, modelUrl: bridge?.modelUrl },
        tmp,
      );
      const bridgeFiles = bridge ? [bridge.socket, ...BRIDGE_FILES.map(packageFile)] : [];
      const blanked = grants.hidden.filter(
        (path) => entryAt(path)?.isFile() && read.some((shown) => isWithin(path, shown)),
      );
      const wrapped = await srt.wrapCommandWithSandboxLinux({
        command: RUN_ARGUMENTS,
        binShell: "/bin/sh",
        needsNetworkRestriction: true,
        // The only sockets in view are the job's own.
        allowAllUnixSockets: true,
        // srt would search the runner's folder for files to protect, and that folder is hidden whole.
        ripgrepConfig: { command: "true" },
        readConfig: {
          denyOnly: ["/", ...grants.hidden.filter((path) => !blanked.includes(path))],
          allowWithinDeny: [...read, realPath(job.workspace.dir), ...bridgeFiles],
        },
        maskedFileBinds: blanked.map((path) => ({ realPath: path, fakePath: blankFor(path, prepared.dir) })),
        writeConfig: { allowOnly: write, denyWithinAllow: [] },
      });
      const guarded = wrapped.replace(" --proc /proc -- ", ` ${PROC.join(" ")} -- `);
      const script = `bwrap() { exec "$0" --info-fd 4 --unshare-ipc "$@"; }; ${guarded} "$@"`;
      return runNamespace(job, {
        argv: ["/bin/sh", "-c", script, bwrap, ...(bridge?.argv(packageFile("."), bridge.socket) ?? []), ...argv],
        cwd,
        env: { ...env, ...bridge?.env },
      }).finally(srt.cleanupBwrapMountPoints);
    }),
  );
}

function backendOf(run: (prepared: Prepared, tmp: string, write: string[]) => Promise<JobEnd>): Backend {
  return {
    kind: "srt",
    overlays: false,
    run: async (prepared) => {
      // Short, since tests put Unix sockets in there and a socket's path may have only 103 bytes.
      const tmp = freshFolder("/tmp", "loop");
      const workspace = prepared.grants.workspace === "write" ? [realPath(prepared.job.workspace.dir)] : [];
      try {
        return await withRelocatedLoan(prepared, () => run(prepared, tmp, [prepared.home, tmp, ...workspace]));
      } finally {
        await removeTree(tmp);
      }
    },
  };
}

function notInstalled(error: unknown): never {
  throw new LoopError(
    `There is no sandbox: @anthropic-ai/sandbox-runtime did not load (${messageOf(error)}).\nInstall maintainer-loop again, without --omit=optional.`,
  );
}
