import { LoopError } from "../../config/errors.ts";
import { openTracker } from "../../trackers/open.ts";
import type { Project } from "../milestone.ts";
import { deliver } from "../triage/route.ts";
import type { Decided } from "./decided.ts";

const PATIENCE_MS = 120_000;

/** Posts these issues' drafts and no others. The person's word stands in for `tracker.write`. */
export async function postDrafts(project: Project, ids: string[], only?: "label"): Promise<Omit<Decided, "id">> {
  const fault = await tryDelivery(project, ids, { write: true, only });
  return fault ? { text: `Not posted: ${fault}`, failed: true } : { text: "Posted." };
}

/** Takes the loop's label off a skipped issue, and says so if that has to wait. */
export async function takeLabelOff(project: Project, id: string): Promise<string> {
  if (project.state.triage.get(id)?.label !== "due") return "";
  const fault = await tryDelivery(project, [id], { write: project.config.tracker.write });
  return fault ? ` Its label is still on: ${fault}` : "";
}

/** Returns why something is still owed, if it is. A later run tries that again. */
async function tryDelivery(
  { repo, config, state }: Project,
  ids: string[],
  { write, only }: { write: boolean; only?: "label" },
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const tracker = await openTracker({ ...config.tracker, write }, repo.root, signal);
    for (const id of ids) await deliver({ state, tracker }, id, only);
  } catch (error) {
    if (signal.aborted) return "the tracker gave no answer in time.";
    if (error instanceof LoopError) return error.message;
    throw error;
  }
  const left = ids
    .map((id) => state.triage.get(id))
    .find((outcome) => outcome?.label === "draft" || (!only && outcome?.comment === "draft"));
  return left && (left.draftReason ?? "the tracker refused it.");
}
