import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import writeFileAtomic from "write-file-atomic";
import { LoopError } from "./errors.ts";

/** Reads a file that a person may have saved, with LF line ends. A missing file gives undefined. */
export function readText(path: string, maxBytes = 32_000_000): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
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

/** Replaces a file in one step, so that a kill or a full disk leaves the old one whole. */
export function writeText(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, text);
}
