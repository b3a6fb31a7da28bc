import { lstatSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import AdmZip from "adm-zip";
import { LoopError } from "../../config/errors.ts";

/** Says what is wrong with a file from another machine, as the end of a sentence about that file. */
export class Refused extends LoopError {}

/** Gives the file of that name, if there is one. */
export type ReadFile = (name: string, maxBytes: number) => Buffer | undefined;

const MAX_ZIP_BYTES = 250_000_000;
const MAX_ZIP_ENTRIES = 100;

/** An artifact as GitHub hands it out, a zip file, or unpacked. Nothing is ever written under a name that it gives. */
export function openArtifact(path: string): ReadFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new LoopError(`${path} does not exist. Name the downloaded zip file, or its folder.`);
  if (stats.isDirectory()) return (name, maxBytes) => readForeignFile(join(path, name), maxBytes);
  if (!stats.isFile()) throw new Refused("is neither a zip file nor a folder.");
  requireWithin(basename(path), stats.size, MAX_ZIP_BYTES);

  const zip = unzipping(() => new AdmZip(readFileSync(path)));
  if (zip.getEntryCount() > MAX_ZIP_ENTRIES) throw new Refused(`has more than ${MAX_ZIP_ENTRIES} files.`);
  return (name, maxBytes) => {
    // Whoever zips the folder again puts its name in front.
    const [entry, twin] = unzipping(() => zip.getEntries()).filter((each) => each.name === name);
    if (twin) throw new Refused(`has ${name} twice.`);
    if (entry) requireWithin(name, entry.header.size, maxBytes);
    return entry && unzipping(() => entry.getData());
  };
}

/** Follows no link, and looks at the size before it reads. */
export function readForeignFile(path: string, maxBytes: number): Buffer | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Refused(`is not plain data: ${basename(path)} is no regular file.`);
  requireWithin(basename(path), stats.size, maxBytes);
  return readFileSync(path);
}

function requireWithin(name: string, bytes: number, maxBytes: number): void {
  if (bytes > maxBytes) throw new Refused(`is too large: ${name} has ${bytes} bytes, and the limit is ${maxBytes}.`);
}

function unzipping<Result>(read: () => Result): Result {
  try {
    return read();
  } catch {
    throw new Refused("is not a zip file, or is damaged. Download it again.");
  }
}
