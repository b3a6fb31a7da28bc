import { EXIT, type ExitCode, LoopError } from "../../config/errors.ts";

export interface Answer {
  /** 0 when no whole answer came. */
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

/** A request that GitHub refused or never answered. */
export class GitHubError extends LoopError {
  readonly status: number;
  readonly data: unknown;

  constructor(message: string, answer: Answer, exitCode: ExitCode = EXIT.cannotRun) {
    super(message, exitCode);
    this.status = answer.status;
    this.data = answer.data;
  }
}

/** Whether GitHub refused with one of these statuses. A rate limit is no refusal, though it may be a 403. */
export function isRefusal(error: unknown, ...statuses: number[]): error is GitHubError {
  return error instanceof GitHubError && error.exitCode === EXIT.cannotRun && statuses.includes(error.status);
}

/** For `.catch()`: these refusals give undefined, and anything else is thrown on. */
export function absentOn(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!isRefusal(error, ...statuses)) throw error;
    return undefined;
  };
}

/** How long a rate limit asks us to wait, or undefined if this is none. `earlier` counts the limits just before it. */
export function rateLimitMs(answer: Answer, earlier: number): number | undefined {
  const { status, headers } = answer;
  if (status !== 403 && status !== 429) return undefined;
  if (Number(headers["retry-after"]) >= 0) return Number(headers["retry-after"]) * 1000;
  if (headers["x-ratelimit-remaining"] === "0" && Number(headers["x-ratelimit-reset"]) > 0) {
    // The server's clock sets the reset, and ours may be wrong.
    const now = Date.parse(String(headers.date)) || Date.now();
    return Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - now) + 1000;
  }
  return status === 429 || /rate limit|abuse detection/i.test(said(answer)) ? 60_000 * 2 ** earlier : undefined;
}

/** The server's own words, short and safe to print. */
export function said({ data }: Answer): string {
  const { message, errors } = (data ?? {}) as { message?: unknown; errors?: unknown };
  const details = Array.isArray(errors) ? errors.map((error) => error?.message ?? error?.code ?? error) : [];
  const words = [message, ...details].filter((part) => typeof part === "string").join("; ");
  return words.slice(0, 300).replace(/\p{C}/gu, " ");
}
