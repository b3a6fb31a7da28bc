import type { Check, Sighting } from "../check.ts";
import { measureSettings, SETTINGS_FILE, type Strength } from "./package-settings.ts";

/** By file, the safest that each setting has been since the baseline. */
type Safest = Record<string, Record<string, Strength>>;

export const packageSafety: Check<Safest> = {
  name: "package-manager settings",
  class: "packages",
  finds: "state",
  run: async ({ tree }, earlier) => {
    const files = await tree.files(SETTINGS_FILE);
    const paths = new Set([...files.keys(), ...Object.keys(earlier ?? {})]);
    if (paths.size === 0)
      return { status: "does-not-apply", detail: "no npm, pnpm, Yarn, Bun or uv settings", memo: {} };
    const memo: Safest = {};
    const sightings: Sighting[] = [];
    for (const path of paths) {
      const now = measureSettings(path, files.get(path) ?? "");
      const safest = { ...(earlier ? { ...measureSettings(path, ""), ...earlier[path] } : now) };
      for (const [name, strength] of Object.entries(now)) {
        const loss = describeLoss(safest[name] ?? strength, strength);
        const text = `${name} ${loss}${files.has(path) ? "" : ": the file is gone"}.`;
        if (loss) sightings.push({ rule: "weakened", identity: `${name} ${strength}`, severity: "high", path, text });
        else safest[name] = strength;
      }
      memo[path] = safest;
    }
    return { status: "ran", sightings, memo };
  },
};

function describeLoss(before: Strength, now: Strength): string | undefined {
  if (typeof before === "number" && typeof now === "number") {
    if (now >= before) return undefined;
    return now === 0 ? "no longer protects installs" : `fell from ${before} to ${now}`;
  }
  const added = [now].flat().filter((item) => ![before].flat().includes(item));
  return added.length > 0 ? `now has ${added.join(", ")}` : undefined;
}
