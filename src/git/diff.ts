import { LoopError } from "../config/errors.ts";
import { decodeBytes } from "./bytes.ts";
import type { FileChange } from "./change.ts";
import { diffLines } from "./line-diff.ts";
import { formatPatch } from "./patch.ts";
import type { Git } from "./run.ts";

export { fingerprintOf } from "./fingerprint.ts";

type Entry = Pick<FileChange, "status" | "path" | "oldPath" | "oldMode" | "mode" | "oldId" | "id">;

const MAX_FILES = 1000;
const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_TOTAL_BYTES = 32 * 2 ** 20;
const STATUSES: Record<string, Entry["status"]> = { A: "added", D: "deleted", R: "renamed" };
export const UNREPLACED = { GIT_NO_REPLACE_OBJECTS: "1" };

/**
 * What differs between two commits or trees. Git only lists the paths and hands over the blobs: lines are compared
 * here, where no setting, attribute or diff driver has a say. `likely` is returned if it is about the very same blobs.
 */
export async function readDiff(git: Git, from: string, to: string, likely: FileChange[] = []): Promise<FileChange[]> {
  const entries = await listEntries(git, from, to);
  if (entries.length === likely.length && entries.every((entry, at) => isSameEntry(entry, likely[at]))) return likely;
  const readable = new Set(entries.length > MAX_FILES ? [] : await withinLimits(git, entries));
  const blobs = await readBlobs(git, [...readable].flatMap(blobIds));
  return entries.map((entry) => compare(entry, readable.has(entry) ? blobs : new Map()));
}

/** A unified diff to read, not to apply. It says what it leaves out. */
export async function readPatch(git: Git, from: string, to: string, maxBytes: number): Promise<string> {
  return formatPatch(await readDiff(git, from, to), maxBytes);
}

export async function listEntries(git: Git, from: string, to: string): Promise<Entry[]> {
  const flags = ["-r", "-z", "--raw", "--no-abbrev", "-M", "-l200", "--ignore-submodules=none", "--end-of-options"];
  const output = await git.bytes(["diff-tree", ...flags, from, to, "--"], { env: UNREPLACED });
  const fields = decodeBytes(output).split("\0").values();
  const entries: Entry[] = [];
  for (const header of fields) {
    if (header === "") break;
    const [oldMode = "", mode = "", oldId = "", id = "", letter = ""] = header.slice(1).split(" ");
    const status = STATUSES[letter.charAt(0)] ?? "modified";
    const oldPath = fields.next().value ?? "";
    const path = status === "renamed" ? (fields.next().value ?? "") : oldPath;
    entries.push({ status, path, oldPath, oldMode, mode, oldId, id });
  }
  return entries;
}

function isSameEntry(entry: Entry, other: Entry | undefined): boolean {
  return Object.entries(entry).every(([key, value]) => other?.[key as keyof Entry] === value);
}

async function withinLimits(git: Git, entries: Entry[]): Promise<Entry[]> {
  const sizes = await blobSizes(git, entries.flatMap(blobIds));
  let room = MAX_TOTAL_BYTES;
  return entries.filter((entry) => {
    const bytes = blobIds(entry).map((id) => sizes.get(id) ?? 0);
    const total = bytes.reduce((sum, size) => sum + size, 0);
    if (Math.max(...bytes) > MAX_FILE_BYTES || total > room) return false;
    room -= total;
    return true;
  });
}

export async function blobSizes(git: Git, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const answer = await git.text(["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n`, env: UNREPLACED });
  return new Map(answer.split("\n").map(parseHeader));
}

export async function readBlobs(git: Git, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const output = await git.bytes(["cat-file", "--batch"], { input: `${ids.join("\n")}\n`, env: UNREPLACED });
  for (let offset = 0; offset < output.length; ) {
    const start = output.indexOf("\n", offset) + 1;
    const [id, size] = parseHeader(output.toString("latin1", offset, start - 1));
    blobs.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return blobs;
}

function parseHeader(header: string): [id: string, size: number] {
  const [id = "", , size] = header.split(" ");
  if (size === undefined) throw new LoopError(`The repository lacks the object ${id}. Check it with: git fsck`);
  return [id, Number(size)];
}

function blobIds({ oldMode, mode, oldId, id }: Entry): string[] {
  return [...(hasBlob(oldMode) ? [oldId] : []), ...(hasBlob(mode) ? [id] : [])];
}

export function hasBlob(mode: string): boolean {
  return mode !== "000000" && mode !== "160000";
}

function compare(entry: Entry, blobs: Map<string, Buffer>): FileChange {
  const contentOf = (mode: string, id: string): Buffer | undefined =>
    hasBlob(mode) ? blobs.get(id) : Buffer.from(mode === "160000" ? `Subproject commit ${id}\n` : "");
  const older = contentOf(entry.oldMode, entry.oldId);
  const newer = contentOf(entry.mode, entry.id);
  const unread = { ...entry, before: "", after: "", added: [], removed: [] };
  if (!older || !newer) return { ...unread, content: "too-large" };
  if (older.includes(0) || newer.includes(0))
    return { ...unread, content: "binary", before: older.toString("latin1"), after: newer.toString("latin1") };
  const before = decodeBytes(older);
  const after = decodeBytes(newer);
  return { ...entry, content: "text", before, after, ...diffLines(before, after) };
}
