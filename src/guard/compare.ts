import { createRedactor } from "../firewall/redact.ts";
import { oneLine } from "../firewall/text.ts";
import { shortHash } from "../trackers/conventions.ts";
import { tokensInEnvironment } from "../trackers/github/hosts.ts";
import type { Check, CheckOutcome, Sighting } from "./check.ts";
import { GUARD_FORMAT, type GuardState, type KnownFinding } from "./state.ts";

export interface Run {
  check: Check;
  stamp: string;
  outcome: CheckOutcome | { status: "broken"; detail: string; memo?: undefined };
  /** Present on the check's first run since the baseline was taken. */
  atBaseline?: CheckOutcome;
}

/** The state for a new baseline. A secret is never accepted into one. */
export function restart(old: GuardState | undefined, commit: string): GuardState {
  return {
    version: GUARD_FORMAT,
    baseline: { commit, at: new Date().toISOString() },
    lastId: old?.lastId ?? 0,
    waiting: old?.waiting.filter((finding) => finding.class === "secrets") ?? [],
    known: [],
    checks: old?.checks.secrets ? { secrets: old.checks.secrets } : {},
  };
}

/** Sorts what a check saw into known and new, by identity: one finding mended and one added is still news. */
export function recordRun(state: GuardState, { check, stamp, outcome, atBaseline }: Run): void {
  const { name, finds } = check;
  const last = state.checks[name];
  const hasLooked = outcome.status === "ran" || outcome.status === "does-not-apply";
  const { status, detail, memo = last?.memo } = outcome;
  const hasBaseline = hasLooked || Boolean(last?.hasBaseline);
  state.checks[name] = { finds, status, detail: detail && tidier()(detail, 600), stamp, hasBaseline, memo };
  if (!hasLooked) return;

  const isOthers = (finding: KnownFinding): boolean => finding.check !== name;
  const now = findingsOf(check, outcome);
  const accepted = new Set([...state.known, ...findingsOf(check, atBaseline)].map(({ key }) => key));
  const ids = new Map(state.waiting.map(({ key, id }) => [key, id]));
  const news = now
    .filter(({ key }) => (finds === "state" ? !accepted.has(key) : !ids.has(key)))
    .map((finding) => ({ id: ids.get(finding.key) ?? `G${++state.lastId}`, ...finding }));
  // What was mended is forgotten, so that it is new if it comes back.
  state.known = [...state.known.filter(isOthers), ...now.filter(({ key }) => accepted.has(key))];
  state.waiting = [...(finds === "state" ? state.waiting.filter(isOthers) : state.waiting), ...news].sort(
    (a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)),
  );
}

function findingsOf(check: Check, outcome: Run["outcome"] | undefined): KnownFinding[] {
  const tidy = tidier();
  const copies = new Map<string, number>();
  return (outcome?.status === "ran" ? outcome.sightings : []).map(({ identity, ...sighting }: Sighting) => {
    const { rule, path, text } = sighting;
    const same = JSON.stringify([check.name, rule, path, identity]);
    copies.set(same, (copies.get(same) ?? 0) + 1);
    const key = shortHash(`${same} ${copies.get(same)}`);
    return {
      key,
      check: check.name,
      class: check.class,
      ...sighting,
      path: path && tidy(path, 300),
      text: tidy(text, 300),
    };
  });
}

/** Linters quote the file, and a file's name can be anything. */
function tidier(): (text: string, max: number) => string {
  const redact = createRedactor(tokensInEnvironment());
  return (text, max) => oneLine(redact(text), max);
}
