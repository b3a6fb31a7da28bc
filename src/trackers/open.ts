import { LoopError } from "../config/errors.ts";
import type { Config } from "../config/schema.ts";
import { filesTracker } from "./files/tracker.ts";
import type { Tracker } from "./tracker.ts";

export async function openTracker(settings: Config["tracker"], root: string): Promise<Tracker> {
  if (settings.kind === "files") return filesTracker(root);
  throw new LoopError("Only the files tracker is available. Set tracker.kind: files in loop/config.yaml.");
}
