import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { LoopError } from "./errors.ts";

// `fs.rm` queues every entry at once, which costs hundreds of megabytes on a large tree.
const REMOVE = 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX "$@" 2>/dev/null; rm -rf -- "$@"; }';

/** Deletes folders that untrusted code may have filled, even ones that it made unreadable or read-only. */
export async function removeTree(...paths: string[]): Promise<void> {
  // In a session of its own, because a terminal sends Ctrl-C to the whole group, just when there is cleaning up to do.
  const child = spawn("sh", ["-c", REMOVE, "sh", ...paths], { detached: true, stdio: ["ignore", "ignore", "pipe"] });
  const [said, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  if (code !== 0)
    throw new LoopError(`Could not delete ${paths.join(", ")}. Delete it by hand.\n${said.slice(0, 500)}`);
}
