import { printable } from "./text.ts";

/** Prose for a commit message or a pull request on which neither GitHub nor git will act. */
export function defuseReferences(text: string): string {
  return printable(text)
    .replace(/&(?=#0*(?:35|64);|#x0*(?:23|40);|num;|commat;)/gi, "&amp;")
    .replace(CI_DIRECTIVE, "($1)")
    .replace(/\*\*\*NO_CI(?=\*\*\*)/gi, "***no CI")
    .replace(MENTION, defuseMention)
    .replace(TRAILER, "$1 -")
    .replace(SCISSORS, (mark) => `${mark[0]} ${mark[1]}`)
    .replace(PATCH_START, "> ")
    .replace(CLOSES_NUMBER, (_, keyword, repo, number) => `${keyword}${repo ? `the ${repo} ` : ""}issue ${number}`)
    .replace(CLOSES_LINK, "$1the issue at ");
}

const KEYWORD = /((?<![a-z0-9])(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing))(?![a-z0-9])[\s:*_~`\\]*)/
  .source;
const CLOSES_NUMBER = new RegExp(String.raw`${KEYWORD}(?:([\w.-]{1,100}(?:/[\w.-]{1,100})?)?#|GH-)(\d+)`, "gi");
const CLOSES_LINK = new RegExp(
  String.raw`${KEYWORD}(?=\[(?:#|GH-)\d|(?:<|\[[^\]]{0,200}\]\()?(?:https?://|www\.|github\.com/)\S{1,300}?/(?:issues|pull)/\d)`,
  "gi",
);
const CI_DIRECTIVE = /\[( ?(?:skip[ _-][\w -]{1,30}|[\w-]{1,30}[ _-]skip|no[ _-]ci) ?)\]/gi;
const MENTION = /(?<![a-z0-9])@([a-z0-9][\w-]*)(\/[\w-]+(?:[./@][\w-]+)*)?/gi;
const SCISSORS = /(?<=- {0,8})(?:>8|8<|>%|%<)|(?:>8|8<|>%|%<)(?= {0,8}-)/g;
// `git am` reads From, Date and Subject at the top of a body as the commit's own.
const TRAILER =
  /^([ \t]*(?:loop-[\w-]+|[a-z][a-z-]*-(?:by|to)|change-id|on-behalf-of|release-as|skip-checks|cc|from|date|subject))[ \t]*:/gim;
const PATCH_START = /^(?=---|diff -|Index: |From [0-9a-f]{40} |From .{0,200}\d:\d\d:\d\d)/gm;

/** A scoped package is spelled like a team, so it becomes code. Any other name gets an at sign that notifies nobody. */
function defuseMention(mention: string, name: string, path: string | undefined, at: number, text: string): string {
  if (!path) return `＠${name}`;
  return text[at - 1] === "`" ? mention : `\`${mention}\``;
}
