import { jobEnvironment } from "./environment.ts";
import type { Network } from "./gateway.ts";
import type { Grants } from "./grants.ts";
import { fillHome } from "./home.ts";
import { interruptOn } from "./interrupt.ts";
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
  const { job, grants, places, home } = prepared;
  const { argv, env, homeFiles = {}, cwd = inside.workspace } = job.launch(inside);
  fillHome(prepared, homeFiles);
  const watcher = job.interrupt ? interruptOn(job.interrupt, { outside: home, inside: inside.home }) : [];
  return { argv: [...watcher, ...argv], cwd, env: { ...jobEnvironment(grants, places.root, inside, tmp), ...env } };
}
