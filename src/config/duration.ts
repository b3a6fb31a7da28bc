import parseDuration from "parse-duration";
import * as z from "zod";

const EXPECTED = "Expected a duration with a unit, such as 90s, 45m or 2h, of at most 24 days";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Text such as `45m`, parsed to milliseconds. A bare number is refused: its unit would be a guess. */
export const duration = z
  .string(EXPECTED)
  .regex(
    /^\s*(\d+(\.\d+)?\s*([Mm][Ss]|[Ss](ec(ond)?s?)?|[Mm](in(ute)?s?)?|[Hh](ours?|rs?)?|[Dd](ays?)?)\s*)+$/,
    EXPECTED,
  )
  .transform((text) => parseDuration(text.toLowerCase()) ?? 0)
  .refine((ms) => ms > 0 && ms <= LONGEST_TIMER_MS, EXPECTED);

/** The two largest units of a length of time, such as `1h 5m` or `42s`. */
export function formatDuration(ms: number): string {
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const [large, small] =
    seconds < 3600
      ? [`${Math.floor(seconds / 60)}m`, `${seconds % 60}s`]
      : [`${Math.floor(seconds / 3600)}h`, `${Math.floor(seconds / 60) % 60}m`];
  return [large, small].filter((part) => !part.startsWith("0")).join(" ");
}
