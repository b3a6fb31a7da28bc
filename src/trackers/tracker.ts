export const LABELS = {
  queued: "loop:queued",
  "needs-info": "loop:needs-info",
  moderator: "loop:needs-moderator-action",
} as const;

/** What a listing keeps of an issue: no text, so that thousands stay small. */
export interface IssueHead {
  number: number;
  open: boolean;
  /** In lower case. */
  labels: string[];
  /** A short hash of title and body, which changes when either is edited. */
  revision: string;
  commentCount: number;
}

export interface Comment {
  id: string;
  author: string;
  body: string;
  edited: boolean;
  /** Posted by the loop itself: its marker and its login. */
  own: boolean;
}

/** Untrusted, every string of it. */
export interface Issue extends IssueHead {
  title: string;
  body: string;
  author: string;
  /** Whether the author has write permission. */
  maintainer: boolean;
  locked: boolean;
  /** Oldest first. */
  comments: Comment[];
  /** How many older comments were left out, past the limit. */
  omittedComments: number;
}

/** `draft` means that nothing was written, and why. */
export type Written = { kind: "written" } | { kind: "draft"; reason: string };

export interface Tracker {
  /** Such as `github.com/owner/name` or `.loop/issues`. */
  name: string;
  /** Values that must never reach an agent, a commit or a log. */
  secrets: string[];
  /** Every open issue, oldest first. */
  listOpen(): Promise<IssueHead[]>;
  /** The issue as it is now; undefined if it was deleted or transferred, or is a pull request. */
  head(number: number): Promise<IssueHead | undefined>;
  read(number: number): Promise<Issue | undefined>;
  /** For each issue that an open pull request says it closes, that pull request's number. */
  openPullRequests(): Promise<Map<number, number>>;
  isMaintainer(login: string): Promise<boolean>;
  /** Gives the issue this `loop:` label, or none, and takes the loop's other labels off. Safe to repeat. */
  setLabel(number: number, label: string | undefined): Promise<Written>;
  /** Posts a comment, marked as automated, at most once for each `key`, however often it is called or killed. */
  comment(number: number, key: string, body: string): Promise<Written>;
  /** Creates the loop's labels where they are missing. */
  createLabels(): Promise<{ label: string; created: boolean }[]>;
}
