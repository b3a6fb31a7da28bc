import { mkdir } from "node:fs";
import { join } from "node:path";

const MARK = ".interrupt";
// A signal from outside would reach bubblewrap, which then kills everything. So a shell inside sends it.
const WATCH = `(until [ -e "$0/${MARK}" ]; do sleep 0.5 || exit; done; kill -INT $$) >/dev/null 2>&1 & exec "$@"`;

/** What to put before a job's arguments for its program to get SIGINT soon after `signal`. */
export function interruptOn(signal: AbortSignal, home: { outside: string; inside: string }): string[] {
  // Making a folder follows no link that the job left there. If it fails, the job is killed a little later.
  const mark = (): void => mkdir(join(home.outside, MARK), () => {});
  if (signal.aborted) mark();
  else signal.addEventListener("abort", mark);
  return ["/bin/sh", "-c", WATCH, home.inside];
}
