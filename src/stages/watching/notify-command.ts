import { spawn } from "node:child_process";
import { errorCode } from "../../config/errors.ts";
import { killTree } from "../../sandbox/kill.ts";

export const HUNG = "did not end in time, and was stopped";

/** Gives what went wrong, if anything. The command's output is dropped: it may hold a webhook's secret address. */
export async function runNotifyCommand(
  program: string,
  args: string[],
  cwd: string,
  input: string,
  timeoutMs: number,
): Promise<string | undefined> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      // In a group of its own, so that a time-out ends its children too, and a Ctrl-C for the run does not end it.
      const child = spawn(program, args, { cwd, detached: true, stdio: ["pipe", "ignore", "ignore"] });
      child.on("error", reject);
      child.on("exit", (code, signal) =>
        resolve(code === 0 ? undefined : `ended with ${signal ?? `exit code ${code}`}`),
      );
      child.stdin.on("error", () => {}).end(input);
      timer = setTimeout(() => {
        resolve(HUNG);
        child.unref();
        if (child.pid) killTree(child.pid);
      }, timeoutMs);
    });
  } catch (error) {
    return errorCode(error) === "ENOENT" ? "was not found" : `could not start (${errorCode(error)})`;
  } finally {
    clearTimeout(timer);
  }
}
