import { isDeepStrictEqual } from "node:util";
import { type Check, type Sighting, today } from "../check.ts";
import { aspectsOf, readBranchRules } from "../rulesets.ts";
import { NO_GITHUB } from "../site.ts";

type Aspects = Record<string, unknown>;
/** By ruleset id, and `classic`. */
export type RulesSeen = Record<string, Aspects>;

export const branchRules: Check<RulesSeen> = {
  name: "branch rules",
  class: "rules",
  finds: "event",
  stamp: today,
  // Only with a token is an unchanged answer free.
  isLive: async (subject) => Boolean((await subject.github())?.tokenSource),
  run: async (subject, before) => {
    const github = await subject.github();
    if (!github) return { status: "cannot-run", detail: NO_GITHUB };
    const { rulesets, classic } = await readBranchRules(github);
    if (!rulesets) {
      const detail = `${github.name} shows no rulesets: its plan may lack them, or the token the permission`;
      if (Object.keys(before ?? {}).some((id) => id !== "classic")) throw new Error(`${detail}. It had some before.`);
      return { status: "cannot-run", detail };
    }
    const memo: RulesSeen = Object.fromEntries(rulesets.map((set) => [set.id, aspectsOf(set)]));
    if (classic?.enabled)
      memo.classic = { name: "classic branch protection", checks: classic.required_status_checks ?? {} };
    if (!classic && before?.classic) memo.classic = before.classic;
    for (const [id, now] of Object.entries(memo)) {
      const known = before?.[id]?.["bypass list"];
      if (known) now["bypass list"] ??= known;
    }
    const ids = before ? Object.keys({ ...before, ...memo }) : [];
    return { status: "ran", memo, sightings: ids.flatMap((id) => compare(id, before?.[id], memo[id])) };
  },
};

function compare(id: string, before: Aspects | undefined, now: Aspects | undefined): Sighting[] {
  const change = before && now ? changesBetween(before, now).join("; ") : now ? "it is new" : "it was deleted";
  const text = `The rules "${(now ?? before)?.name}" changed: ${change}.`;
  const identity = `${id} ${JSON.stringify(now)}`;
  return change ? [{ rule: "rules-changed", identity, severity: before ? "high" : "low", text }] : [];
}

function changesBetween(before: Aspects, now: Aspects): string[] {
  return Object.keys({ ...before, ...now }).flatMap((name) => {
    if (isDeepStrictEqual(before[name], now[name])) return [];
    if (!(name in now)) return [`${name} was removed`];
    if (name in before) return [`${name} is now ${JSON.stringify(now[name])}`];
    // A bypass list that was hidden has only come into view.
    return name === "bypass list" ? [] : [`${name} was added`];
  });
}
