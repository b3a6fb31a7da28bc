import type { Session } from "../session/session.ts";
import { giveUpTask } from "./give-up.ts";
import { findRewritable } from "./landed.ts";
import { rewrite } from "./rewrite.ts";

/** Takes a task's commit off the branch, and gives the task up. */
export async function dropLanded(session: Session, id: string, reason: string): Promise<void> {
  const landed = await findRewritable(session, id);
  await rewrite(session, landed, { task: { state: "dropped", reasons: [reason] } });
  const detail = await giveUpTask(session, landed.task, reason);
  session.emit({ type: "settled", id, state: "dropped", title: landed.task.title, detail });
}
