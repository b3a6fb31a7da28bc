import { createHash } from "node:crypto";
import { LABELS } from "./tracker.ts";

/** The most comments of one issue that are read. */
export const MAX_COMMENTS = 200;

const MARKER = /<!-- maintainer-loop:[0-9a-f]{12} -->\s*$/;

export function revisionOf(title: string, body: string): string {
  return shortHash(JSON.stringify([title, body]));
}

/** The loop's labels, among these, that must go for the issue to carry only `wanted`. */
export function staleLabels(labels: string[], wanted: string | undefined): string[] {
  return labels.filter((label) => label !== wanted && Object.values<string>(LABELS).includes(label));
}

/** A comment as the loop posts it: a notice for people, and a marker by which the loop finds it again. */
export function signed(body: string, key: string): string {
  return `${body.trim()}\n\n_Automated message from maintainer-loop._\n${markerFor(key)}`;
}

/** Whether a comment ends in the marker for `key`, or in any marker. Anyone can type one, so check the author too. */
export function isSigned(body: string, key?: string): boolean {
  const end = body.trimEnd().slice(-100);
  return key === undefined ? MARKER.test(end) : end.endsWith(markerFor(key));
}

function markerFor(key: string): string {
  return `<!-- maintainer-loop:${shortHash(key)} -->`;
}

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
