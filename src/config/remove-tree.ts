import { execFile } from "node:child_process";
import { promisify } from "node:util";

const run = promisify(execFile);

/** Deletes folders that untrusted code may have filled, even ones that it made unreadable or read-only. */
export async function removeTree(...paths: string[]): Promise<void> {
  // `fs.rm` queues every entry at once, which costs hundreds of megabytes on a large tree.
  await run("sh", ["-c", 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX "$@"; rm -rf -- "$@"; }', "sh", ...paths]);
}
