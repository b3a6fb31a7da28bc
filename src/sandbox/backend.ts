import { jobEnvironment } from "./environment.ts";
import type { Network } from "./gateway.ts";
import type { Grants } from "./grants.ts";
import { fillHome } from "./home.ts";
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
}

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** Asks the job what to run, now that it is known how things look from inside, and fills its home folder. */
export function commandOf(prepared: Prepared, inside: Inside, tmp: string): Command {
  const { argv, env, homeFiles = {}, cwd = inside.workspace } = prepared.job.launch(inside);
  fillHome(prepared, homeFiles);
  return { argv, cwd, env: { ...jobEnvironment(prepared.grants, prepared.places.root, inside, tmp), ...env } };
}
