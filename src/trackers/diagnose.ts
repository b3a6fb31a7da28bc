import { type Diagnosis, LoopError, splitRemedy } from "../config/errors.ts";
import type { Config } from "../config/schema.ts";
import { filesTracker } from "./files/tracker.ts";

export async function diagnoseTracker(settings: Config["tracker"], root: string): Promise<Diagnosis[]> {
  try {
    if (settings.kind === "github") return await (await import("./github/diagnose.ts")).diagnoseGitHub(settings, root);
    const tracker = filesTracker(root);
    return [{ name: "tracker", status: "ok", detail: `${tracker.name}, ${(await tracker.listOpen()).length} open` }];
  } catch (error) {
    if (!(error instanceof LoopError)) throw error;
    const { detail, remedy } = splitRemedy(error.message);
    return [{ name: "tracker", status: "failed", detail, remedy: remedy || "Put that right, then run doctor again." }];
  }
}
