import { plural } from "../../config/plural.ts";
import { shortId } from "../../git/commits.ts";
import type { CommitDiff, DiffHunk, FileDiff } from "../../stages/dossier/diff.ts";
import { MASK } from "../../stages/dossier/mask.ts";
import type { Highlighter } from "./highlight.ts";
import { type Content, type Html, html } from "./html.ts";

/** A longer file starts folded. */
const OPEN_LINES = 300;
const MODES: Record<string, string> = { "100755": "executable", "120000": "symlink", "160000": "submodule" };

export function diffSection(commit: string, { files, moreFiles }: CommitDiff, highlight: Highlighter): Html {
  const cut = (what: string): Html =>
    html`<p class="cut">${what} See it all with <code>git show ${shortId(commit)}</code></p>`;
  const shown = files.map((file) => {
    const length = file.hunks.reduce((sum, hunk) => sum + hunk.signs.length, 0);
    return html`<details class="file"${length <= OPEN_LINES && html` open`}>
<summary><code>${file.status === "renamed" && `${file.oldPath} → `}${file.path}</code><span class="dim">${describeFile(file)}</span>${counts(file)}</summary>
${file.hunks.map((hunk) => hunkRows(file.path, hunk, highlight))}
${file.content !== "text" && cut(`Not shown: ${file.content === "binary" ? "binary" : "too large"}.`)}
${file.cutLines > 0 && cut(`Cut: ${plural(file.cutLines, "more line")}.`)}
${file.hunks.some((hunk) => hunk.text.includes(MASK)) && cut("What looks like a secret is masked.")}
</details>`;
  });
  return html`${shown}${moreFiles > 0 && cut(`Cut: ${plural(moreFiles, "more file")}.`)}`;
}

export function counts({ added, removed }: { added: number; removed: number }): Html {
  return html`<span class="counts"><ins>+${added}</ins> <del>−${removed}</del></span>`;
}

function describeFile({ status, oldMode, mode }: FileDiff): string {
  const isChanged = status !== "added" && status !== "deleted" && oldMode !== mode;
  const kind = isChanged ? `now ${MODES[mode] ?? "a plain file"}` : status === "added" && MODES[mode];
  return [status !== "modified" && status, kind].filter(Boolean).join(", ");
}

function hunkRows(path: string, { oldStart, newStart, signs, text }: DiffHunk, highlight: Highlighter): Html {
  const lines = text.split("\n");
  // Each side is coloured by itself, as the code that it is.
  const side = (other: string): Html[] =>
    highlight(
      path,
      lines.filter((_, at) => signs[at] !== other),
    );
  const [older, newer] = [signs.includes("-") ? side("+") : [], side("-")];
  let [left, right] = [0, 0];
  const rows = [...signs].map((sign): Content => {
    const code = sign === "-" ? older[left] : newer[right];
    const numbers = html`<i>${sign !== "+" && oldStart + left++}</i><i>${sign !== "-" && newStart + right++}</i>`;
    return html`<div${sign !== " " && html` class="${sign === "+" ? "add" : "del"}"`}>${numbers}<code>${code}</code></div>`;
  });
  return html`<div class="hunk">${rows}</div>`;
}
