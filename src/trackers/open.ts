import type { Config } from "../config/schema.ts";
import { filesTracker } from "./files/tracker.ts";
import type { Tracker } from "./tracker.ts";

/** `signal` ends requests and waits for a rate limit. */
export async function openTracker(settings: Config["tracker"], root: string, signal?: AbortSignal): Promise<Tracker> {
  if (settings.kind === "files") return filesTracker(root);
  const { githubTracker } = await import("./github/tracker.ts");
  return githubTracker(settings, root, signal);
}
