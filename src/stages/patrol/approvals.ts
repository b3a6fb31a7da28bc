import { existsSync } from "node:fs";
import { splitHidden } from "../../firewall/hidden.ts";
import { oneLine } from "../../firewall/text.ts";
import { quarantineFile } from "../../state/logs.ts";
import { record } from "../../state/progress.ts";
import { issueId } from "../../state/triage.ts";
import { isSigned } from "../../trackers/conventions.ts";
import type { Comment } from "../../trackers/tracker.ts";
import { approveHeld } from "../decide/approve.ts";
import { heldItem, type ItemOf } from "../decide/items.ts";
import type { Post } from "./post.ts";

const MAX_PATHS = 20;
const APPROVAL = /^(?:\/?(?:(?:maintainer-)?loop )?approved?:? )(?:t\d+[ @:])?`?([0-9a-f]{12})`?[.!]?$/;

/** Approves each held change whose fingerprint a maintainer has written on its issue. */
export async function collectApprovals(post: Post): Promise<void> {
  const { state, tracker, memory, emit } = post;
  const refused: string[] = [];
  for (const task of state.plan.all()) {
    if (task.state !== "held" || !task.issue) continue;
    const { stamp } = await heldItem(post, task);
    const comments = (await tracker.read(task.issue))?.comments ?? [];
    for (const { id, author } of comments.filter((comment) => approves(comment, stamp))) {
      // Each is looked up once, so that a stranger's attempts cost no quota from then on.
      const key = `${task.issue} ${id} ${author}`;
      if (memory.refused.includes(key) || !(await tracker.isMaintainer(author))) {
        refused.push(key);
        continue;
      }
      await approveHeld(post, task.id, stamp);
      const text = `${oneLine(author, 100)} approved ${task.id}, the diff ${stamp}, in a comment on #${task.issue}.`;
      record(state.progress, task.id, text);
      emit({ type: "notice", text });
      break;
    }
  }
  memory.refused = refused;
}

/** The approval is the first line that is not a quotation, and all of it: a comment may name a change to object to it. */
export function approves(
  { body, edited, own }: Pick<Comment, "body" | "edited" | "own">,
  fingerprint: string,
): boolean {
  if (edited || own || isSigned(body) || !fingerprint || !body.toLowerCase().includes(fingerprint)) return false;
  const lines = splitHidden(body.slice(0, 8000))
    .visible.toLowerCase()
    .replace(/\r\n?/g, "\n")
    // A quotation lasts until an empty line.
    .replace(/^ {0,3}>.*(?:\n.+)*/gm, "")
    .split("\n")
    .map((line) =>
      line
        .replace(/\s+/g, " ")
        .trim()
        .replace(/^`([^`]*)`$/, "$1"),
    )
    .filter(Boolean);
  return lines.join() === fingerprint || lines[0]?.match(APPROVAL)?.[1] === fingerprint;
}

/** Tells the issue how a held change can be approved: paths and fingerprint, and none of the diff. Posted once. */
export async function announceHeld(
  { state, tracker }: Post,
  { task, stamp }: ItemOf<"held">,
  paths: string[],
): Promise<void> {
  // That a fix for a vulnerability exists, and where, is a detail too.
  if (!task.issue || !stamp || existsSync(quarantineFile(state, issueId(task.issue)))) return;
  const listed = paths.slice(0, MAX_PATHS).map((path) => `- \`${oneLine(path, 200).replaceAll("`", "'")}\``);
  const more = paths.length > MAX_PATHS ? [`- and ${paths.length - MAX_PATHS} more`] : [];
  const body = [
    "A change for this issue waits for a maintainer's approval. It touches:",
    [...listed, ...more].join("\n"),
    `Someone with write permission can approve exactly that change with a comment that reads \`approve ${stamp}\`.`,
  ];
  await tracker.comment(task.issue, `held ${stamp}`, body.join("\n\n"));
}
