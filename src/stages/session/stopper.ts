import { setMaxListeners } from "node:events";
import { EXIT, LoopError } from "../../config/errors.ts";

/** The two ways in which a run ends early. Each signal's reason is the error to end with. */
export interface Stopper {
  /** Kills every job. */
  signal: AbortSignal;
  /** No further agent is called, and what is under way may finish and land. */
  halted: AbortSignal;
  stop(error: unknown): void;
  /** Waits for all the work. The first error stops the rest, and is thrown once they have cleaned up. */
  together(work: Promise<unknown>[]): Promise<void>;
}

const GENTLE: number[] = [EXIT.workLeft, EXIT.usageLimit, EXIT.transient];

export function createStopper(): Stopper {
  const [kill, halt] = [new AbortController(), new AbortController()];
  setMaxListeners(0, kill.signal, halt.signal);
  const stop = (error: unknown): void => {
    halt.abort(error);
    if (!(error instanceof LoopError && GENTLE.includes(error.exitCode))) kill.abort(error);
  };
  return {
    signal: kill.signal,
    halted: halt.signal,
    stop,
    async together(work): Promise<void> {
      await Promise.all(work.map((each) => each.catch(stop)));
      kill.signal.throwIfAborted();
      halt.signal.throwIfAborted();
    },
  };
}
