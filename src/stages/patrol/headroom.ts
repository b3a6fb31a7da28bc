import { statSync } from "node:fs";
import { type Call, spendOf } from "../../state/progress.ts";
import type { State } from "../../state/state.ts";
import { archivedStates } from "../archives.ts";
import type { Project } from "../milestone.ts";

const DAY_MS = 24 * 3_600_000;
const CENT = 0.01;

export interface Headroom {
  /** In the last 24 hours, by any command and in any milestone. */
  todayUsd: number;
  /** The cap that leaves nothing to spend, if one does. */
  reached: "day" | "milestone" | undefined;
  /** What `limits.costUsd` must be for a run to keep both caps. */
  costUsd: number;
  /** Whether a fresh milestone, with fresh limits, may follow one that has used its own up. */
  mayRenew: boolean;
}

export function headroomOf({ config, state }: Project): Headroom {
  const since = Date.now() - DAY_MS;
  const isRecent = ({ at }: Call): boolean => Date.parse(at) > since;
  const recent = archivedStates(state).filter(
    ({ progress }) => (statSync(progress.path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > since,
  );
  const todayUsd = spendOf([{ calls: [state, ...recent].flatMap(callsOf).filter(isRecent) }]).costUsd;
  const spent = spendOf(state.progress.all()).costUsd;
  const [day, milestone] = [config.watch.dailyUsd - todayUsd, config.limits.costUsd - spent];
  // The daily cap cannot see calls without a price, so those get one milestone's limits a day.
  const unpriced = callsOf(state).filter(({ costUsd }) => !costUsd);
  // Spend ages call by call, and an agent that is started on the first few cents would only waste them.
  const isDayOver = day < Math.max(CENT, config.watch.dailyUsd / 10);
  return {
    todayUsd,
    reached: isDayOver ? "day" : milestone < CENT ? "milestone" : undefined,
    costUsd: spent + Math.min(day, milestone),
    mayRenew: !isDayOver && (unpriced.length === 0 || !unpriced.every(isRecent)),
  };
}

function callsOf({ progress }: State): Call[] {
  return progress.all().flatMap(({ calls }) => calls);
}
