import type { FileChange } from "../git/change.ts";
import type { Work } from "../state/spec-fields.ts";
import type { PathRules } from "./paths.ts";
import { compareSource } from "./policy.ts";

export type Weight = "land" | "hold" | "fail";

const ABOUT_DOCS = /\b(?:readme|docs?|documentation|documented|changelog|typo|spelling|guide|tutorial|manual)\b/i;

/** What becomes of a change that no test proves. Only chores and documentation fixes can do without. */
export function weighUnproven(work: Work, changes: FileChange[], rules: PathRules): Weight {
  const roles = changes.flatMap((change) => [rules.roleOf(change.path), rules.roleOf(change.oldPath)]);
  const asChore = work.trusted || !roles.includes("source") ? "land" : "hold";
  if (work.kind === "chore") return asChore;
  const citesOnlyDocs = work.evidence.length > 0 && work.evidence.every((place) => rules.roleOf(place.path) === "docs");
  const isAboutDocs = citesOnlyDocs || ABOUT_DOCS.test(work.title);
  return isAboutDocs && changes.every((change) => isProse(change, rules)) ? asChore : "fail";
}

/** A page, or only the comments of a source file. */
function isProse({ status, path, oldPath, content, before, after }: FileChange, rules: PathRules): boolean {
  if ([path, oldPath].every((each) => rules.roleOf(each) === "docs")) return true;
  const isEditedSource = status === "modified" && content === "text" && rules.roleOf(path) === "source";
  return isEditedSource && compareSource(path, before, after).sameCode;
}
