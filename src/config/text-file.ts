import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { errorCode, LoopError, messageOf } from "./errors.ts";

/** Reads a file that a person may have saved, with LF line ends. A missing file gives undefined. */
export function readText(path: string, maxBytes = 32_000_000): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false }) ?? lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new LoopError(`${path} is not a regular file. Move it out of the way.`);
  if (stats.size > maxBytes) {
    throw new LoopError(`${path} has ${stats.size} bytes, and the limit is ${maxBytes}. Shorten it.`);
  }
  const bytes = readFileSync(path);
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    const line = bytes.toString().split("\uFFFD", 1).join().split("\n").length;
    throw new LoopError(`${path}:${line}: this is not UTF-8 text. Save the file as UTF-8.`);
  }
}

/**
 * Replaces a file in one step, so that a kill or a full disk leaves the old one whole. Not by write-file-atomic, which
 * takes the short write of a filling disk for a whole one.
 */
export function writeText(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const draft = join(dirname(target), `.${basename(target)}.${process.pid}.tmp`);
  try {
    writeFileSync(draft, text, { flush: true, mode: old?.mode });
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw Object.assign(error as Error, { message: `Could not write ${path}: ${messageOf(error)}` });
  }
}

/** Deletes what `writeText` left in a folder when its process was killed. */
export function removeHalfWrites(folder: string): void {
  for (const name of readdirSync(folder)) {
    const writer = name.match(/^\..+\.(\d+)\.tmp$/)?.[1];
    try {
      if (writer) process.kill(Number(writer), 0);
    } catch (error) {
      if (errorCode(error) === "ESRCH") rmSync(join(folder, name), { force: true });
    }
  }
}
