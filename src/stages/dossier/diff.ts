import { head, revealHidden } from "../../firewall/text.ts";
import type { FileChange } from "../../git/change.ts";
import type { Commit } from "../../git/commits.ts";
import { readDiff } from "../../git/diff.ts";
import { rowsOf } from "../../git/line-diff.ts";
import { hunksOf, quotePath } from "../../git/patch.ts";
import type { Repo } from "../../git/repo.ts";

export interface CommitDiff {
  files: FileDiff[];
  /** Files beyond those that are listed. */
  moreFiles: number;
  added: number;
  removed: number;
}

export interface FileDiff extends Pick<FileChange, "status" | "path" | "oldPath" | "oldMode" | "mode" | "content"> {
  added: number;
  removed: number;
  hunks: DiffHunk[];
  /** Lines of the diff that there was no room for. */
  cutLines: number;
}

/** `signs` has a character for each line of `text`. */
export interface DiffHunk {
  oldStart: number;
  newStart: number;
  signs: string;
  text: string;
}

const MAX_FILES = 300;
const MAX_COMMIT_CHARACTERS = 400_000;
const MAX_LINE = 1000;
/** What a line costs the page, however short it is. */
const ROW_WEIGHT = 40;

/** A commit's diff in about `budget` characters. */
export async function readCommitDiff({ git }: Repo, { id, parent }: Commit, budget: number): Promise<CommitDiff> {
  const changes = await readDiff(git, parent || (await git.text(["mktree"], { input: "" })), id);
  const listed = changes.slice(0, MAX_FILES);
  const size = ({ added, removed }: FileChange): number =>
    [...added, ...removed].reduce((sum, line) => sum + line.text.length + ROW_WEIGHT, 0);
  const bySize = listed.map((change, at) => ({ change, at, size: size(change) })).sort((a, b) => a.size - b.size);
  // Small files are served first, so that padding in one file cannot push another out of sight.
  let room = Math.min(budget, MAX_COMMIT_CHARACTERS);
  const files: FileDiff[] = [];
  for (const [served, { change, at }] of bySize.entries()) {
    const { file, used } = fitFile(change, room / (listed.length - served));
    files[at] = file;
    room -= used;
  }
  const total = (side: "added" | "removed"): number => changes.reduce((sum, change) => sum + change[side].length, 0);
  return { files, moreFiles: changes.length - listed.length, added: total("added"), removed: total("removed") };
}

function fitFile(change: FileChange, room: number): { file: FileDiff; used: number } {
  const { status, oldMode, mode, content } = change;
  const hunks: DiffHunk[] = [];
  let [used, cutLines] = [0, 0];
  for (const { oldStart, newStart, rows } of content === "text" ? hunksOf(rowsOf(change)) : []) {
    const lines: string[] = [];
    for (const { raw } of rows) {
      if (used >= room) break;
      const line = showLine(raw);
      lines.push(line);
      used += line.length + ROW_WEIGHT;
    }
    cutLines += rows.length - lines.length;
    const signs = rows.slice(0, lines.length).map((row) => row.sign);
    if (lines.length > 0) hunks.push({ oldStart, newStart, signs: signs.join(""), text: lines.join("\n") });
  }
  const paths = { path: quotePath(change.path), oldPath: quotePath(change.oldPath) };
  const counts = { added: change.added.length, removed: change.removed.length };
  return { file: { status, ...paths, oldMode, mode, content, ...counts, hunks, cutLines }, used };
}

function showLine(raw: string): string {
  const line = raw.replace(/\r?\n$/, "");
  // The word at the cut goes too: half a secret would get past the mask.
  const kept = line.length > MAX_LINE ? (head(line, MAX_LINE).match(/^.*[^\w+/=.-]/s)?.[0] ?? "") : line;
  const shown = revealHidden(kept);
  return kept === line ? shown : `${shown}[… ${line.length - kept.length} characters cut …]`;
}
