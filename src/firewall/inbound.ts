import { splitHidden } from "./hidden.ts";
import { type Suspect, screen } from "./screen.ts";
import { head, oneLine, quoteData } from "./text.ts";
import { withoutInvisible } from "./unicode.ts";

export type IssueText = { title: string; body: string; comments: { author: string; body: string }[] };
export type Admission = { kind: "admitted"; text: string; cuts: string[] } | Suspect;

/** In characters. `screened` is what the screen reads of one text; GitHub takes no more than 65,536. */
const LIMITS = { title: 300, body: 32_000, comment: 8_000, comments: 32_000, commentCount: 50, screened: 262_144 };

/** The parser takes quadratic time in the number of blocks. */
const MOST_LINES = 1_500;

/** An issue as the triage agent may read it, or the reason why no agent should. A person who has read it may waive the screen. */
export function admitIssue(issue: IssueText, { screen } = { screen: true }): Admission {
  const title = oneLine(withoutInvisible(issue.title), LIMITS.title);
  const body = prepare("The body", issue.body, LIMITS.body);
  const first = firstCommentThatFits(issue.comments);
  const comments = issue.comments.slice(first).map(({ author, body }, index) => {
    const name = `Comment ${first + index + 1}`;
    return { label: `${name}, by ${login(author)}`, ...prepare(name, body, LIMITS.comment) };
  });

  // The title and the body are screened as one text, because a sentence can run from one into the other.
  const opening = {
    ...body,
    raw: `${issue.title.slice(0, LIMITS.screened)}\n${body.raw}`,
    visible: `${title}\n${body.visible}`,
  };
  for (const part of screen ? [opening, ...comments] : []) {
    const suspect = screenPart(part);
    if (suspect) return suspect;
  }

  const titleCut = issue.title.length > LIMITS.title ? `The title was cut to ${LIMITS.title} characters.` : undefined;
  const commentsCut = first > 0 ? `The oldest ${first} of ${issue.comments.length} comments were cut.` : undefined;
  const sections = [
    quoteData("Title", title),
    note(titleCut),
    quoteData("Body", body.visible),
    note(body.cut),
    note(commentsCut),
    ...comments.flatMap(({ label, visible, cut }) => [quoteData(label, visible), note(cut)]),
  ];
  const cuts = [titleCut, body.cut, commentsCut, ...comments.map(({ cut }) => cut)];
  return {
    kind: "admitted",
    text: sections.filter(Boolean).join("\n\n"),
    cuts: cuts.filter((cut) => cut !== undefined),
  };
}

/** Screens any Markdown, such as a pull request's description. Gives nothing for ordinary text. */
export function screenText(text: string): Suspect | undefined {
  return screenPart(prepare("The text", text, LIMITS.body));
}

type Part = { raw: string; visible: string; hidden: string[]; cut: string | undefined };

function prepare(name: string, text: string, limit: number): Part {
  const whole = text.replace(/\r\n?/g, "\n");
  // Only the start is kept: a piece from further on could begin inside a comment or a code block.
  const kept = head(whole, limit).split("\n", MOST_LINES).join("\n");
  const cut = kept === whole ? undefined : `${name} was cut after ${kept.length} of ${whole.length} characters.`;
  const { visible, hidden } = splitHidden(kept, whole.slice(kept.length));
  return { raw: whole.slice(0, LIMITS.screened), visible: visible.trimEnd(), hidden, cut };
}

/** Taking hidden text out can join the halves of a phrase, so what is left is screened too. */
function screenPart({ raw, visible, hidden }: Part): Suspect | undefined {
  return screen(raw, hidden) ?? (visible === raw.trimEnd() ? undefined : screen(visible));
}

/** The newest comments are kept, because they hold the answers to questions. */
function firstCommentThatFits(comments: IssueText["comments"]): number {
  let room = LIMITS.comments;
  const lastLeftOut = comments.findLastIndex(({ body }) => {
    room -= Math.min(body.length, LIMITS.comment);
    return room < 0;
  });
  return Math.max(lastLeftOut + 1, comments.length - LIMITS.commentCount);
}

/** The files tracker takes any string as an author, and a header has room for a login only. */
function login(author: string): string {
  return author.slice(0, 40).replace(/[^\p{L}\p{N}_.[\]-]|\p{DI}/gu, "_");
}

function note(cut: string | undefined): string {
  return cut ? `[${cut}]` : "";
}
