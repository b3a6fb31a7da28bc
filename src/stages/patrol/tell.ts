import { createRedactor } from "../../firewall/redact.ts";
import { type Item, readInbox } from "../decide/items.ts";
import { announceHeld } from "./approvals.ts";
import type { Need, Post, Standing } from "./post.ts";

const STOPS: Partial<Record<Standing["status"], string>> = {
  halted: "The patrol is halted by the guard. See maintainer-loop guard.",
  paused: "Building is paused until commits are reviewed and merged.",
  capped: "The patrol has reached a cap.",
  "red-base": "Nothing is built, because the gate is red on the base.",
};

/** Tells a person, once, of each thing that has begun to wait for them. Gives all that waits. */
export async function tellPerson(post: Post, { status }: Standing): Promise<Item[]> {
  const { memory, config, tracker, emit } = post;
  const { waiting } = await readInbox(post);
  const current: string[] = [];
  const once = async (key: string, tell: () => unknown): Promise<void> => {
    current.push(key);
    if (memory.told.includes(key)) return;
    await tell();
    memory.told.push(key);
  };

  const stop = STOPS[status];
  if (stop) await once(status, () => emit({ type: "needs-person", id: "patrol", kind: status, text: stop }));
  for (const item of waiting) {
    const need = needOf(item, tracker.secrets);
    await once(`${item.id} ${item.stamp}`, () => emit(need));
    if (item.kind === "held" && status !== "halted" && status !== "waiting")
      await once(`${item.id} ${item.stamp} ${config.tracker.write}`, () => announceHeld(post, item, need.paths ?? []));
  }
  // A cycle that was cut short has not seen what has stopped waiting.
  if (status !== "waiting") memory.told = current;
  return waiting;
}

function needOf(item: Item, secrets: string[]): Need {
  const { id, kind, stamp } = item;
  if (item.kind !== "held")
    return { type: "needs-person", id, kind, text: `${id} waits for you. See maintainer-loop inbox.` };
  const { issue } = item.task;
  const paths = (item.changes ?? []).map(({ path }) => path).map(createRedactor(secrets));
  const how = issue ? `, or comment "approve ${stamp}" on #${issue}` : "";
  return {
    type: "needs-person",
    id,
    kind,
    text: `${id} is held. See maintainer-loop inbox${how}.`,
    issue,
    fingerprint: stamp,
    paths,
  };
}
