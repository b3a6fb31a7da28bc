import { join } from "node:path";
import * as z from "zod";
import { LoopError } from "../config/errors.ts";
import { readText, writeText } from "../config/text-file.ts";
import { withLock } from "../state/lock.ts";

const FILE = ".loop/guard.json";
export const GUARD_FORMAT = 1;

const known = z.object({
  /** A hash of the finding's identity. */
  key: z.string(),
  check: z.string(),
  class: z.enum(["workflows", "actions", "rules", "protected", "secrets", "packages"]),
  rule: z.string(),
  severity: z.enum(["high", "medium", "low"]),
  text: z.string(),
  path: z.string().optional(),
  line: z.int().optional(),
  commit: z.string().optional(),
});
const record = z.object({
  finds: z.enum(["state", "event"]),
  status: z.enum(["ran", "does-not-apply", "cannot-run", "broken"]),
  detail: z.string().optional(),
  stamp: z.string(),
  hasBaseline: z.boolean(),
  memo: z.unknown().optional(),
});
const guardState = z.object({
  version: z.literal(GUARD_FORMAT),
  baseline: z.object({ commit: z.string().regex(/^[0-9a-f]{40,64}$/), at: z.string() }),
  lastId: z.int(),
  waiting: z.array(z.object({ id: z.string(), ...known.shape })),
  /** In the baseline, or acknowledged. */
  known: z.array(known),
  checks: z.record(z.string(), record),
});

export type GuardState = z.output<typeof guardState>;
export type CheckRecord = z.output<typeof record>;
/** Its strings are printable, on one line, and hold no secret. */
export type KnownFinding = z.output<typeof known>;
/** A new finding. Its id, such as `G1`, is never given to another. */
export type Finding = GuardState["waiting"][number];

/** The findings that wait for a person. */
export function waitingFindings(root: string): Finding[] {
  return readGuardState(root)?.waiting ?? [];
}

/** The unacknowledged secrets. While there is one, a patrol must not go on. */
export function haltingFindings(root: string): Finding[] {
  return waitingFindings(root).filter((finding) => finding.class === "secrets");
}

export function acknowledgeFinding(root: string, id: string): Finding {
  const found = waitingFindings(root).find((finding) => finding.id === id.toUpperCase());
  if (!found) throw new LoopError(`No finding ${id} is waiting. List those that are: maintainer-loop guard`);
  changeGuardState(root, (state) => {
    const { id: _, ...finding } = found;
    if (state?.checks[found.check]?.finds === "state") state.known.push(finding);
    return state && { ...state, waiting: state.waiting.filter((other) => other.id !== found.id) };
  });
  return found;
}

/** One line: where, and what. */
export function describeFinding({ path, line, commit, text }: KnownFinding): string {
  const place = [path && (line ? `${path}:${line}` : path), commit?.slice(0, 7)].filter(Boolean).join(" in ");
  return place ? `${place}: ${text}` : text;
}

export function readGuardState(root: string): GuardState | undefined {
  const text = readText(join(root, FILE));
  if (text === undefined) return undefined;
  let version: unknown;
  try {
    const value = JSON.parse(text);
    version = value.version;
    return guardState.parse(value);
  } catch {
    if (Number(version) > GUARD_FORMAT)
      throw new LoopError(`${FILE} is from a newer maintainer-loop. Upgrade this one.`);
    throw new LoopError(`${FILE} is damaged. Restore it, or delete it and run: maintainer-loop guard --baseline`);
  }
}

/** Reads and writes under a lock, since a person may acknowledge while a patrol scans. */
export function changeGuardState<Next extends GuardState | undefined>(
  root: string,
  change: (state: GuardState | undefined) => Next,
): Next {
  return withLock(join(root, `${FILE}.lock`), () => {
    const next = change(readGuardState(root));
    const text = next && `${JSON.stringify(guardState.parse(next), undefined, 1)}\n`;
    if (text && text !== readText(join(root, FILE))) writeText(join(root, FILE), text);
    return next;
  });
}
