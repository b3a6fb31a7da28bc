import type { FileChange } from "../git/change.ts";
import type { Work } from "../state/spec-fields.ts";
import type { PathRules } from "./paths.ts";

const ABOUT_DOCS = /\b(?:readme|docs?|documentation|documented|changelog|typo|spelling|guide|tutorial|manual)\b/i;

/** What becomes of a change that no test proves. Only chores and documentation fixes can do without. */
export function weighUnproven(work: Work, changes: FileChange[], rules: PathRules): "land" | "hold" | "fail" {
  const roles = changes.flatMap((change) => [rules.roleOf(change.path), rules.roleOf(change.oldPath)]);
  if (work.kind === "chore") return work.trusted || !roles.includes("source") ? "land" : "hold";
  const citesOnlyDocs = work.evidence.length > 0 && work.evidence.every((place) => rules.roleOf(place.path) === "docs");
  const isAboutDocs = citesOnlyDocs || ABOUT_DOCS.test(work.title);
  return isAboutDocs && roles.every((role) => role === "docs") ? "land" : "fail";
}
