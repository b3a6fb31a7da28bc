import type { FileChange } from "../../git/change.ts";
import type { PathRules } from "../paths.ts";
import { hold, type Objection } from "./objection.ts";
import { foldPath } from "./protected-paths.ts";

const LEAVE = "Leave it as it was.";
const SYMLINK = "120000";
const SUBMODULE = "160000";
// Without a bound on characters, one minified line would count as a small change.
const CHARACTERS_A_LINE = 200;

/** Objections to what a file is, whatever its lines say. */
export function checkFile(change: FileChange, rules: PathRules, gateFiles: string[]): Objection[] {
  const objections = [...new Set([change.oldPath, change.path])].flatMap((path) => {
    const kind = rules.protectedAs(path);
    if (kind) return [hold("protected", path, `is protected (${kind}).`, LEAVE)];
    const isRun = gateFiles.some((file) => foldPath(file) === foldPath(path));
    return isRun ? [hold("gate-file", path, "is part of the gate, so it could change the verdict.", LEAVE)] : [];
  });
  const { path, oldMode, mode } = change;
  if (mode === SYMLINK || oldMode === SYMLINK)
    objections.push(
      hold("symlink", path, "is or was a symbolic link, which can point anywhere.", "Use ordinary files."),
    );
  if (mode === SUBMODULE || oldMode === SUBMODULE) {
    const rest = "is a submodule or a nested repository, whose code the diff does not show.";
    objections.push(hold("submodule", path, rest, LEAVE));
  }
  if (change.content === "binary" && change.oldId !== change.id) {
    const advice = "Leave it as it was, or have the test make the bytes that it needs.";
    objections.push(hold("binary", path, "is binary, so nobody can review it.", advice));
  }
  return objections;
}

export function checkSize(changes: FileChange[], maxLines: number): Objection[] {
  const advice = "Keep to what the task needs, and leave out generated files.";
  const oversized = (text: string): Objection[] => [{ kind: "oversized", effect: "hold", text, advice }];
  const [unread, ...others] = changes.filter(({ content }) => content === "too-large");
  if (unread && others.length > 0) return oversized(`${others.length + 1} files are too large or too many to check.`);
  if (unread) return [hold("oversized", unread.path, "is too large to check.", advice)];

  const lines = changes.reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);
  if (lines > maxLines)
    return oversized(`The change adds and removes ${lines} lines; limits.diffLines is ${maxLines}.`);
  const characters = changes.flatMap(({ added }) => added).reduce((sum, { text }) => sum + text.length, 0);
  const most = maxLines * CHARACTERS_A_LINE;
  return characters > most ? oversized(`The change adds ${characters} characters; the limit is ${most}.`) : [];
}
