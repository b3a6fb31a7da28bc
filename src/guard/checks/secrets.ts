import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { findSecrets } from "../../firewall/secrets.ts";
import { listCommits } from "../../git/commits.ts";
import { blobSizes, readBlobs } from "../../git/diff.ts";
import { type Touch, touchesOf } from "../../git/touches.ts";
import type { Check, Sighting } from "../check.ts";
import { type Tips, unscanned } from "../history.ts";

const MAX_FILE_BYTES = 4 * 2 ** 20;
const BATCH_BYTES = 4 * 2 ** 20;

/** Reads every commit, since a secret that a later one removed is still published. */
export const secrets: Check<Tips> = {
  name: "secrets",
  class: "secrets",
  finds: "event",
  run: async ({ repo: { git }, tree, ref, signal }, tips = {}) => {
    const commits = await listCommits(git, await unscanned(git, tree.commit, tips));
    const ids = commits.map(({ id }) => id);
    const touches = (await touchesOf(git, ids)).filter(({ blob }) => blob);
    const sizes = await blobSizes(git, touches.flatMap(blobsOf));
    const isSmall = (id: string): boolean => (sizes.get(id) ?? 0) <= MAX_FILE_BYTES;
    const readable = touches.filter(({ blob = "" }) => isSmall(blob));

    const sightings: Sighting[] = [];
    for (const { id, message } of commits) sightings.push(...(await search(message, [], { commit: id })));
    for (const batch of batches(readable, sizes)) {
      signal?.throwIfAborted();
      const blobs = await readBlobs(git, batch.flatMap(blobsOf).filter(isSmall));
      for (const touch of batch) {
        const [text = "", ...older] = blobsOf(touch).map((id) => textOf(blobs.get(id)));
        sightings.push(...(await search(text, older, { commit: touch.commit, path: touch.path })));
      }
    }
    const skipped = touches.length - readable.length;
    const detail = skipped > 0 ? `files over 4 MB, which were not read: ${skipped}` : undefined;
    return { status: "ran", sightings, detail, memo: { ...tips, [ref]: tree.commit } };
  },
};

async function search(text: string, older: string[], place: { commit: string; path?: string }): Promise<Sighting[]> {
  return (await findSecrets(older.length > 0 ? blankOldLines(text, older) : text)).map(({ kind, line }) => ({
    ...place,
    rule: "secret",
    severity: "high",
    // Not a hash of the value: that could be guessed against.
    identity: `${place.commit} ${line}`,
    line: place.path ? line : undefined,
    text: `${place.path ? "This" : "The commit message"} looks like it holds a secret (${kind}). Revoke it: removing it does not unpublish it.`,
  }));
}

function blankOldLines(text: string, older: string[]): string {
  const known = new Set(older.flatMap((version) => version.split("\n").map((line) => line.trim())));
  const lines = text.split("\n");
  const isOld = (line = ""): boolean => known.has(line.trim());
  // A replaced private key keeps its first line.
  const added = lines.map((line, at) => (isOld(line) && (!line.includes("-----") || isOld(lines[at + 1])) ? "" : line));
  return added.join("\n");
}

function blobsOf({ blob = "", parentBlobs }: Touch): string[] {
  return [blob, ...parentBlobs];
}

function textOf(bytes: Buffer = Buffer.of()): string {
  const encoding = getBOMEncoding(bytes);
  return !encoding && bytes.includes(0) ? "" : new TextDecoder(encoding ?? "utf-8").decode(bytes);
}

function* batches(touches: Touch[], sizes: Map<string, number>): Generator<Touch[]> {
  let batch: Touch[] = [];
  let bytes = 0;
  for (const touch of touches) {
    batch.push(touch);
    bytes += blobsOf(touch).reduce((sum, id) => sum + (sizes.get(id) ?? 0), 0);
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  yield batch;
}
