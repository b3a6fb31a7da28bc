import type { FileChange } from "../../git/change.ts";
import type { PathRules } from "../paths.ts";
import { hold, type Objection } from "./objection.ts";

export function checkExistingTests(changes: FileChange[], rules: PathRules): Objection[] {
  return changes
    .filter(({ oldPath, status }) => status !== "added" && /test|fixture/.test(rules.roleOf(oldPath)))
    .filter(
      ({ added, removed }) =>
        removed.some(({ text }) => /assert|expect|test\(/.test(text)) ||
        added.some(({ text }) => /\.(?:only|skip)\b/.test(text)),
    )
    .map(({ path }) => hold("weakened-test", path, "loses or skips an existing test. Restore it, and add new ones."));
}
