import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../config/errors.ts";
import { readText, writeText } from "../../config/text-file.ts";
import { isSigned, MAX_COMMENTS, revisionOf, shortHash, signed, staleLabels } from "../conventions.ts";
import { type Comment, type Issue, type IssueHead, LABELS, type Tracker, type Written } from "../tracker.ts";
import { editList, type ListEdit } from "./edit.ts";
import { ISSUES_FOLDER, issuePaths } from "./folder.ts";
import { type IssueFile, parseIssueFile } from "./format.ts";

const LOOP_AUTHOR = "maintainer-loop";
const MAX_BYTES = 2_000_000;

interface Stored extends IssueFile {
  number: number;
  path: string;
  source: string;
}

/** Issues as Markdown files in `.loop/issues`. */
export function filesTracker(root: string): Tracker {
  let paths = new Map<number, string>();
  const loadKnown = (number: number): Stored | undefined => {
    const path = paths.get(number);
    const source = path && readText(join(root, path), MAX_BYTES);
    return path && source !== undefined ? { ...parseIssueFile(source, path), number, path, source } : undefined;
  };
  const load = (number: number): Stored | undefined => {
    const known = loadKnown(number);
    if (known) return known;
    paths = issuePaths(root);
    return loadKnown(number);
  };
  const collect = <Item>(pick: (issue: Stored) => Item[]): Item[] => {
    paths = issuePaths(root);
    return [...paths.keys()].flatMap((number) => {
      const issue = loadKnown(number);
      return issue ? pick(issue) : [];
    });
  };
  const change = (number: number, plan: (issue: Stored) => ListEdit | undefined): Written => {
    const issue = load(number);
    if (!issue) return { kind: "draft", reason: `${ISSUES_FOLDER}/${number}.md is gone` };
    const edit = plan(issue);
    return edit ? save(root, issue, edit) : { kind: "written" };
  };

  return {
    name: ISSUES_FOLDER,
    secrets: [],
    listOpen: async () => collect((issue) => (issue.state === "open" ? [headOf(issue)] : [])),
    head: async (number) => {
      const issue = load(number);
      return issue && headOf(issue);
    },
    read: async (number) => {
      const issue = load(number);
      return issue && issueOf(issue);
    },
    openPullRequests: async () => new Map(),
    isMaintainer: async (login) =>
      collect((issue) => [issue, ...issue.comments].filter((person) => person.maintainer).map(authorOf)).some(
        (author) => author.toLowerCase() === login.toLowerCase(),
      ),
    setLabel: async (number, label) =>
      change(number, ({ labels }) => {
        const remove = staleLabels(labels, label);
        const add = label && !labels.includes(label) ? [label] : [];
        return remove.length + add.length > 0 ? { key: "labels", remove, add } : undefined;
      }),
    comment: async (number, key, body) =>
      change(number, ({ comments }) =>
        comments.some((comment) => comment.author === LOOP_AUTHOR && isSigned(comment.body, key))
          ? undefined
          : { key: "comments", add: [{ author: LOOP_AUTHOR, body: signed(body, key) }] },
      ),
    createLabels: async () => Object.values(LABELS).map((label) => ({ label, created: false })),
  };
}

function headOf({ number, state, labels, title, body, comments }: Stored): IssueHead {
  return { number, open: state === "open", labels, revision: revisionOf(title, body), commentCount: comments.length };
}

function issueOf(issue: Stored): Issue {
  const comments = issue.comments.map(
    (comment, index): Comment => ({
      id: `${index + 1}-${shortHash(comment.body)}`,
      author: authorOf(comment),
      body: comment.body,
      edited: false,
      own: comment.author === LOOP_AUTHOR && isSigned(comment.body),
    }),
  );
  return {
    ...headOf(issue),
    title: issue.title,
    body: issue.body,
    author: authorOf(issue),
    maintainer: issue.maintainer,
    locked: false,
    comments: comments.slice(-MAX_COMMENTS),
    omittedComments: Math.max(0, comments.length - MAX_COMMENTS),
  };
}

function authorOf(person: { author?: string; maintainer: boolean }): string {
  return person.author?.trim() || (person.maintainer ? "maintainer" : "reporter");
}

function save(root: string, issue: Stored, edit: ListEdit): Written {
  let text: string;
  try {
    text = editList(issue.source, issue, edit);
    parseIssueFile(text, issue.path);
  } catch (error) {
    return { kind: "draft", reason: `the ${edit.key} of ${issue.path} cannot be edited safely: ${messageOf(error)}` };
  }
  const path = join(root, issue.path);
  writeText(path, readFileSync(path).includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  return { kind: "written" };
}
