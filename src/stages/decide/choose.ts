import { LoopError } from "../../config/errors.ts";
import { suggest } from "../../config/suggest.ts";
import { oneLine } from "../../firewall/text.ts";
import type { Task } from "../../state/plan.ts";
import { issueId, numberOf } from "../../state/triage.ts";
import { type Inbox, type Item, referralOf } from "./items.ts";

export const SHELL_HINT = "A shell takes # for the start of a comment, so write an issue as 42 or '#42'.";

/** An item that was named, with the fingerprint that followed its id. */
export interface Choice {
  item: Item;
  fingerprint?: string;
}

/** Finds what each word names. Every fault is reported at once, before anything is changed. */
export function choose(inbox: Inbox, args: string[]): Choice[] {
  const words = args.flatMap((arg) => arg.split(/[\s,]+/)).filter(Boolean);
  if (words.length === 0)
    throw new LoopError(`Name an item, such as T2. ${SHELL_HINT} See the ids: maintainer-loop inbox`);
  const choices = new Map<string, Choice>();
  const faults: string[] = [];
  let last: Choice | undefined;
  for (const word of words) {
    if (last?.item.kind === "held" && /^[0-9a-f]{12}$/i.test(word)) {
      last.fingerprint = word.toLowerCase();
      continue;
    }
    const item = find(inbox, normalizeId(word));
    last = typeof item === "string" ? undefined : (choices.get(item.id) ?? { item });
    if (last) choices.set(last.item.id, last);
    if (typeof item === "string") faults.push(item);
  }
  const ids = inbox.waiting.map((item) => item.id);
  refuseAll(faults, ids.length > 0 ? `Waiting: ${oneLine(ids.join(", "), 300)}.` : "The inbox is empty.");
  return [...choices.values()];
}

export function refuseAll(faults: (string | undefined)[], advice = ""): void {
  const found = faults.filter(Boolean);
  if (found.length > 0) throw new LoopError([...found, `Nothing was changed. ${advice}`.trim()].join("\n"));
}

/** `t2` is `T2`, `42` is `#42`, and `Plan` is `plan`. */
export function normalizeId(word: string): string {
  const [, prefix, number] = word.trim().match(/^([#tg]?)(\d{1,15})$/i) ?? [];
  if (number) return `${prefix?.toUpperCase() || "#"}${Number(number)}`;
  return oneLine(word, 60).toLowerCase();
}

function find({ waiting, others, tasks }: Inbox, id: string): Item | string {
  const items = [...waiting, ...others];
  const named = items.find((item) => item.id === (id === "close-out" ? "judge" : id));
  if (named?.kind === "blocked") {
    const outcomes = items.flatMap((item) => ("outcome" in item ? [item.outcome] : []));
    const referral = referralOf(named.task, outcomes);
    return items.find((item) => item.id === referral?.id) ?? named;
  }
  if (named) return named;

  const meant = tasks.filter((task) => task.id === id || (id.startsWith("#") && task.issue === numberOf({ id })));
  const stuck = waiting.filter((item) => "task" in item && meant.includes(item.task));
  if (stuck.length > 1)
    return `${id} has several tasks that wait: ${stuck.map((item) => item.id).join(", ")}. Name one.`;
  return stuck[0] ?? describeMiss(id, meant.at(-1));
}

function describeMiss(id: string, task: Task | undefined): string {
  if (!task) {
    const hint = suggest(id, ["plan", "judge", "labels"]);
    return /^(?:[#TG]\d+|plan|judge|close-out|labels)$/.test(id)
      ? `Nothing waits under ${id}.`
      : `"${id}" is not an id. ${hint.startsWith("Did") ? hint : "Expected one such as T2, 42, G1, plan, judge or labels."}`;
  }
  const name = task.issue ? `${task.id}, for ${issueId(task.issue)},` : task.id;
  if (task.state === "landed") return `${name} has landed. To send it back, use revise or drop.`;
  return `${name} is ${task.state}${task.approved && task.candidate ? " and approved" : ""}, so it waits for no decision.`;
}
