import { EXIT, type ExitCode, errorCode, LoopError, messageOf } from "../config/errors.ts";
import { printable } from "../firewall/text.ts";
import { printError } from "./print.ts";

const REMEDIES: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space and run again: nothing is lost.",
  EDQUOT: "The disk quota is used up. Free some space and run again: nothing is lost.",
  EACCES: "Give yourself access to that path and run again.",
  EPERM: "Give yourself access to that path and run again.",
  ENOTDIR: "A file stands where that path needs a folder. Rename the file and run again.",
  EROFS: "That file system is read-only. Workspaces go to XDG_CACHE_HOME, and state to .loop/.",
};

/** Prints why a command stopped, and gives its exit code. */
export function reportFailure(error: unknown): ExitCode {
  const remedy = REMEDIES[errorCode(error) ?? ""];
  const unexpected = `maintainer-loop failed unexpectedly. Running it again is safe. Please report this:\n${(error as Error)?.stack ?? error}`;
  const text = error instanceof LoopError ? error.message : remedy ? `${messageOf(error)}\n${remedy}` : unexpected;
  printError(printable(text));
  return error instanceof LoopError ? error.exitCode : EXIT.cannotRun;
}
