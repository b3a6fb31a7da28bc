import { EXIT, LoopError } from "../config/errors.ts";
import { printError } from "./print.ts";

/** `npx` passes on a Ctrl-C that the terminal has already sent to us, and that is not a second one. */
const ECHO_MS = 100;

/** The first Ctrl-C, SIGTERM or SIGHUP aborts the signal, so that work is saved. A second Ctrl-C exits at once. */
export function watchInterrupts(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) {
        if (name === "SIGINT" && Date.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
        return;
      }
      firstAt = Date.now();
      printError("", "Stopping, and keeping the work so far. Press Ctrl-C again to stop at once.");
      controller.abort(new LoopError("Interrupted. Run the same command again to go on.", EXIT.interrupted));
    });
  }
  return controller.signal;
}
