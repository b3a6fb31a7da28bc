import { plural } from "../config/plural.ts";
import { oneLine, printable } from "../firewall/text.ts";
import { type Commit, shortId } from "../git/commits.ts";
import { parseMessage } from "../git/message.ts";
import type { Parcel, Publication } from "../stages/publish/prepare.ts";
import { paint, table } from "./print.ts";

/** Exactly what would leave the machine. */
export function publicationLines(publication: Publication): string[] {
  const { overview, destination, parcels } = publication;
  const { milestone, complete } = overview;
  if (parcels.length === 0) {
    return [
      `${oneLine(destination.trunk.name, 200)} on the remote has all of ${milestone.branch}. Nothing to publish.`,
    ];
  }
  const urls = destination.targets.map(({ shown }) => oneLine(shown, 500)).join(" and ");
  return [
    `To ${paint.bold(destination.remote)}, ${urls}`,
    ...parcels.flatMap((parcel) => ["", ...pushLines(parcel, publication), ...pullLines(parcel, publication)]),
    "",
    ...(complete ? [] : [paint.yellow(`${milestone.name} is not complete. See what is left: maintainer-loop status`)]),
    ...(parcels.some(hasEffect) ? [] : ["Nothing to publish: it is all there already."]),
  ];
}

export function hasEffect(parcel: Parcel): boolean {
  return parcel.needsPush || changesPull(parcel);
}

export interface ParcelJson {
  branch: string;
  commit: string;
  pushed: boolean;
  outgoing: { commit: string; subject: string }[];
  pullRequest: { number?: number; url?: string; action: string; title?: string; body?: string } | null;
}

export function parcelJson(parcel: Parcel, redact: Publication["redact"]): ParcelJson {
  const { name, tip, outgoing, pull, compose } = parcel;
  const action = changesPull(parcel) ? "due" : compose ? "unchanged" : pull?.merged_at ? "merged" : "closed";
  return {
    branch: name,
    commit: tip,
    pushed: false,
    outgoing: outgoing.map(({ id, message }) => ({ commit: id, subject: redact(parseMessage(message).subject) })),
    pullRequest: pull || compose ? { number: pull?.number, url: pull?.html_url, action, ...compose?.(pull) } : null,
  };
}

function changesPull({ pull, compose }: Parcel): boolean {
  const text = compose?.(pull);
  return text !== undefined && (text.title !== pull?.title || text.body !== pull.body);
}

function pushLines({ name, tip, needsPush, outgoing, commits }: Parcel, { redact }: Publication): string[] {
  if (!needsPush) return [`${paint.bold(name)} needs no push.`];
  const own = new Set(commits.map(({ id }) => id));
  const row = ({ id, message }: Commit): string[] => [
    shortId(id),
    oneLine(redact(parseMessage(message).subject), 200) + (own.has(id) ? "" : paint.yellow(" (not of this milestone)")),
  ];
  return [
    `${paint.bold(name)} at ${shortId(tip)}, with ${plural(outgoing.length, "commit")} that the remote lacks:`,
    ...table(outgoing.map(row), "  "),
  ];
}

function pullLines(parcel: Parcel, { destination: { github } }: Publication): string[] {
  const { pull, compose } = parcel;
  if (!github) return [];
  if (!compose) return [`Its pull request, #${pull?.number}, was ${pull?.merged_at ? "merged" : "closed"}.`];
  if (!changesPull(parcel))
    return [`The text of its pull request is up to date: ${oneLine(pull?.html_url ?? "", 300)}`];
  const { title, body } = compose(pull);
  return [
    "",
    `${pull ? `Pull request #${pull.number}` : "A new pull request"} on ${github.name}, into ${oneLine(github.repo.defaultBranch, 200)}:`,
    `  ${paint.bold(oneLine(title, 300))}`,
    ...printable(body)
      .split("\n")
      .map((line) => `  ${paint.dim("│")} ${line}`.trimEnd()),
  ];
}
