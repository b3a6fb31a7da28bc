import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { jobEnvironment } from "./environment.ts";
import type { Network } from "./gateway.ts";
import type { Grants } from "./grants.ts";
import type { Inside, Job, JobEnd, Places, Sandbox } from "./sandbox.ts";

/** A job with everything worked out that does not depend on the back end. */
export interface Prepared {
  job: Job;
  grants: Grants;
  places: Places;
  /** Every path that it may read, besides its workspace and its own folders. */
  read: string[];
  network: Network;
  /** The job's own folder. It sees only `home` and `tmp`, which are in there. */
  dir: string;
  home: string;
  tmp: string;
}

export interface Backend extends Pick<Sandbox, "kind" | "overlays"> {
  run(prepared: Prepared): Promise<JobEnd>;
  close?(): Promise<void>;
}

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** Asks the job what to run, now that it is known how things look from inside, and fills its home folder. */
export function commandOf({ job, grants, places, home }: Prepared, inside: Inside, tmp: string): Command {
  const { argv, env, homeFiles = {}, cwd = inside.workspace } = job.launch(inside);
  const place = (path: string): string => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    return join(home, path);
  };
  for (const [path, text] of Object.entries(homeFiles)) writeFileSync(place(path), text, { mode: 0o600 });
  for (const { path, link } of grants.caches) symlinkSync(path, place(link));
  return { argv, cwd, env: { ...jobEnvironment(grants, places.root, inside, tmp), ...env } };
}
