import { diffLines } from "../../../src/git/line-diff.ts";
import { pathRules } from "../../../src/verify/paths.ts";
import { checkPolicy } from "../../../src/verify/policy.ts";

export const rules = pathRules({ tests: [], protect: [] });

/** One file's change. `undefined` stands for a file that is absent. */
export function edited(path, before, after, more = {}): any {
  const status = before === undefined ? "added" : after === undefined ? "deleted" : "modified";
  return {
    status,
    path,
    oldPath: path,
    oldMode: status === "added" ? "000000" : "100644",
    mode: status === "deleted" ? "000000" : "100644",
    oldId: "1",
    id: before === after ? "1" : "2",
    content: "text",
    before: before ?? "",
    after: after ?? "",
    ...diffLines(before ?? "", after ?? ""),
    ...more,
  };
}

export const added = (path, text = "x\n", more = {}) => edited(path, undefined, text, more);
export const deleted = (path, text) => edited(path, text, undefined);
export const renamed = (oldPath, path, before, after = before) =>
  edited(path, before, after, { status: "renamed", oldPath });

export function judge(changes, context = {}) {
  return checkPolicy([changes].flat(), { rules, heldSecrets: [], maxLines: 1000, ...context });
}

export async function kinds(changes, context = {}) {
  return (await judge(changes, context)).map(({ effect, kind }) => `${effect} ${kind}`);
}
