import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Config } from "../config/schema.ts";
import type { Backend, Prepared } from "./backend.ts";
import { findGrants, type Grants } from "./grants.ts";
import { copyCaches } from "./home.ts";
import { loopbackPorts } from "./hosts.ts";
import { bothSpellings, freshFolder, isWithin, realPath } from "./paths.ts";
import type { Job, JobEnd, Places, Sandbox } from "./sandbox.ts";
import { sweeper } from "./sweeper.ts";
import { findToolchains, type Toolchains } from "./toolchains.ts";

/** Gives each job of a back end its grants and a folder, and clears up after it. */
export function sandboxOver(
  backend: Backend,
  settings: Config["sandbox"],
  places: Places,
  toolchains: Toolchains = findToolchains(),
): Sandbox {
  const grantsOf = findGrants(settings, places, toolchains);
  const running = new Set<Promise<JobEnd>>();
  const closing = new AbortController();
  const bin = sweeper();

  const run = async (job: Job): Promise<JobEnd> => {
    if (job.workspace.discardWrites && !backend.overlays) throw new Error("This sandbox cannot discard writes.");
    const signal = AbortSignal.any([job.signal, closing.signal]);
    const prepared = prepare({ ...job, signal }, grantsOf(job.role), places);
    try {
      if (!backend.overlays && backend.kind !== "none") await copyCaches(prepared);
      return await backend.run(prepared);
    } finally {
      bin.add(prepared.dir);
    }
  };

  return {
    kind: backend.kind,
    overlays: backend.overlays,
    run: (job) => {
      const end = run(job).finally(() => running.delete(end));
      running.add(end);
      return end;
    },
    close: async () => {
      closing.abort();
      await Promise.allSettled(running);
      await bin.empty();
    },
  };
}

function prepare(job: Job, grants: Grants, places: Places): Prepared {
  const dir = freshFolder(places.scratch, "job");
  const [home, tmp] = [join(dir, "home"), join(dir, "tmp")];
  for (const folder of [home, tmp]) mkdirSync(folder);
  const secrets = bothSpellings([places.gitDir, join(places.root, ".loop")]);
  const own = bothSpellings([process.execPath, ...(job.read ?? [])].map((path) => resolve(path))).filter(
    (path) => !secrets.some((secret) => isWithin(realPath(path), secret)),
  );
  const read = [...Object.values(grants.read).flat(), ...grants.caches.map((cache) => cache.path), ...own];
  const ports = [...new Set([...grants.ports, ...loopbackPorts(grants.hosts)])];
  const network = { model: grants.model ? job.model : undefined, hosts: grants.hosts, ports };
  return { job, grants, places, read, network, dir, home, tmp };
}
