import type { FileChange } from "../git/change.ts";
import type { PathRules } from "./paths.ts";
import { checkExistingTests } from "./policy/existing-tests.ts";
import { checkFile, checkSize } from "./policy/files.ts";
import { checkHiddenText } from "./policy/hidden-text.ts";
import { checkCredentials, checkSecrets } from "./policy/leaks.ts";
import type { Objection } from "./policy/objection.ts";

export { actionsIn, checkContribution } from "./policy/contribution.ts";
export { gateFilesOf } from "./policy/gate-files.ts";
export type { Objection, ObjectionKind } from "./policy/objection.ts";
export { addsInlineTests, compareSource } from "./policy/suite/test-file.ts";

export interface PolicyContext {
  rules: PathRules;
  /** The credentials that the runner holds. */
  heldSecrets: string[];
  maxLines: number;
  /** From `gateFilesOf`. */
  gateFiles?: string[];
}

/** What stands between a change and the branch, judged by the diff alone. */
export async function checkPolicy(changes: FileChange[], context: PolicyContext): Promise<Objection[]> {
  if (changes.length === 0) {
    const text = "Nothing changed. Make the fix and its test in the workspace; files that git ignores do not count.";
    return [{ kind: "no-change", effect: "fail", text }];
  }
  // Nothing else is said of such a change: another objection could repeat a path that holds the credential.
  const credentials = checkCredentials(changes, context.heldSecrets);
  if (credentials.length > 0) return credentials;
  return [
    ...(await checkSecrets(changes)),
    ...changes.flatMap((change) => checkFile(change, context.rules, context.gateFiles ?? [])),
    ...checkSize(changes, context.maxLines),
    ...changes.flatMap((change) => checkHiddenText(change, context.rules)),
    ...checkExistingTests(changes, context.rules),
  ];
}
