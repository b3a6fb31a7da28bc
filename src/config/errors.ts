/** The exit codes of the milestone commands. */
export const EXIT = { finished: 0, workLeft: 1, usageLimit: 2, transient: 3, cannotRun: 4, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** An expected reason to stop. Its message says what happened, where, and what to do next; no stack is shown. */
export class LoopError extends Error {
  readonly exitCode: ExitCode;

  constructor(message: string, exitCode: ExitCode = EXIT.cannotRun) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** One line of `doctor`. A warning does not stop a run. */
export type Diagnosis =
  | { name: string; status: "ok"; detail: string }
  | { name: string; status: "warning" | "failed"; detail: string; remedy: string };

/** The first sentence of a `LoopError` says what is wrong, and the rest what to do. */
export function splitRemedy(message: string): { detail: string; remedy: string } {
  const [detail = "", ...remedy] = message.split(/(?<=\.) (?=[A-Z])/);
  return { detail, remedy: remedy.join(" ") };
}
