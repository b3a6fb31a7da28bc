import type { FileChange } from "../git/change.ts";
import { blobSizes, hasBlob, readBlobs } from "../git/diff.ts";
import type { Git } from "../git/run.ts";
import { checkCredentials } from "./policy/leaks.ts";
import type { Objection } from "./policy.ts";

// More than a workspace's snapshot may hold, so only other people's commits can reach it.
const MAX_BYTES = 128 * 2 ** 20;
const WINDOW = 2 ** 20;
const OVERLAP = 2 ** 16;

/** Scans what was too large for the diff reader. An approval could land it, and none covers a credential. */
export async function checkUnread(git: Git, changes: FileChange[], held: string[]): Promise<Objection[]> {
  const unread = changes.filter(
    ({ content, mode, id, oldId }) => content === "too-large" && hasBlob(mode) && id !== oldId,
  );
  if (held.length === 0) return [];
  const sizes = await blobSizes(
    git,
    unread.map(({ id }) => id),
  );
  if (unread.reduce((sum, { id }) => sum + (sizes.get(id) ?? 0), 0) > MAX_BYTES) {
    const text = `Over ${MAX_BYTES / 2 ** 20} MiB changed, which is too much to scan for credentials. Leave out generated files.`;
    return [{ kind: "oversized", effect: "fail", text }];
  }
  const blobs = await readBlobs(git, [...sizes.keys()]);
  return unread.flatMap((change) => scan(change, blobs.get(change.id) ?? Buffer.of(), held));
}

function scan(change: FileChange, bytes: Buffer, held: string[]): Objection[] {
  for (let start = 0; start < bytes.length; start += WINDOW) {
    const after = bytes.toString("latin1", start, start + WINDOW + OVERLAP);
    const found = checkCredentials([{ ...change, content: "binary", after }], held);
    if (found.length > 0) return found;
  }
  return [];
}
