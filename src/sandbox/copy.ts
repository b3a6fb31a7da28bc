import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { promisify } from "node:util";
import { LoopError, messageOf } from "../config/errors.ts";

// Both clone the files where the file system can. The system's own cp, since GNU's may come first on a Mac's PATH.
const [CP, ...FLAGS] =
  process.platform === "darwin" ? (["/bin/cp", "-Rpc"] as const) : (["cp", "-a", "--reflink=auto"] as const);
const PATHS_A_CALL = 200;

/** Copies files and folders into `folder`, keeping links as links. */
export async function copyInto(folder: string, paths: string[]): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (let start = 0; start < paths.length; start += PATHS_A_CALL) {
    await promisify(execFile)(CP, [...FLAGS, ...paths.slice(start, start + PATHS_A_CALL), folder]).catch((error) => {
      throw new LoopError(`Could not copy dependencies into ${folder}: ${messageOf(error)}`);
    });
  }
}
