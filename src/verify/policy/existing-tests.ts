import type { FileChange } from "../../git/change.ts";
import type { PathRules } from "../paths.ts";
import { hold, type Objection } from "./objection.ts";
import type { Condition } from "./suite/conditions.ts";
import { lostImport } from "./suite/imports.ts";
import { findLosses, type Loss } from "./suite/losses.ts";
import { movedNames, speller } from "./suite/renames.ts";
import { switchesIn } from "./suite/switches.ts";
import { readTestFile, type TestFile } from "./suite/test-file.ts";

interface Pair {
  change: FileChange;
  before: TestFile;
  after: TestFile;
}

const ADVICE = "Leave existing tests as they were and add new ones beside them. If one is wrong, a person must agree.";
const CONDITIONS: Record<Condition["kind"], string> = {
  skipped: "skips an existing test",
  wrapped: "puts existing checks under a new condition, handler or name",
  "cut-short": "can leave an existing test before its checks",
  shadowed: "replaces an existing test by reusing its name",
};

/** Holds a change after which the tests that were there check less. Each file gets one objection, the first. */
export function checkExistingTests(changes: FileChange[], rules: PathRules): Objection[] {
  const read = (path: string, text: string): TestFile => readTestFile(path, rules.roleOf(path), text);
  const pairs = changes
    .filter(({ content }) => content === "text")
    .map((change) => ({ change, before: read(change.oldPath, change.before), after: read(change.path, change.after) }));
  const losses = findLosses(
    pairs.map(({ before }) => before),
    pairs.map(({ after }) => after),
    speller(changes),
  );
  const moved = movedNames(changes, rules);

  return pairs.flatMap((pair) => {
    const own = losses.filter(({ file }) => file === pair.before);
    const loss = own.find(({ kind }) => kind === "conditional") ?? own.find(({ step }) => step.isAssertion) ?? own[0];
    const what = describeSwitch(pair) ?? (loss && describeLoss(loss, pair.change)) ?? describeImport(pair, moved);
    return what ? [hold("weakened-test", pair.change.path, `${what}.`, ADVICE)] : [];
  });
}

function describeLoss(loss: Loss, change: FileChange): string {
  const where = `line ${loss.step.line} of the old file`;
  if (loss.kind === "conditional") return `${CONDITIONS[loss.condition.kind]}, at line ${loss.condition.line}`;
  if (loss.kind === "out-of-reach")
    return `has tests whose new name, place or build tag may hide them from the runner (${where})`;
  if (change.status === "deleted") return "is deleted, and what it gave the tests is in no other file";
  if (loss.file.role === "fixture") return `rewrites a fixture, snapshot or helper that tests rely on (${where})`;
  if (loss.kind === "gone") return `loses an existing test (${where})`;
  return `loses or changes ${loss.step.isAssertion ? "an assertion" : "a step"} of an existing test (${where})`;
}

function describeSwitch({ change, before, after }: Pair): string | undefined {
  // A script in a language that is not parsed.
  const stop =
    after.role === "test" && !after.language && change.status !== "added"
      ? change.added.find(({ text }) => /^\s*(?:skip\b|exit(?: 0)?\s*$|@tag :skip)/.test(text))
      : undefined;
  if (stop) return `skips or ends existing tests, at line ${stop.number}`;
  const had = switchesIn(before, false).map(({ what }) => what);
  const has = switchesIn(after, change.status === "added");
  const grown = [...new Set(has.map(({ what }) => what))].find(
    (what) => has.filter((one) => one.what === what).length > had.filter((one) => one === what).length,
  );
  const lines = new Set(change.added.map(({ number }) => number));
  const found = has.filter(({ what }) => what === grown);
  return grown && `${grown}, at line ${(found.find(({ line }) => lines.has(line)) ?? found[0])?.line}`;
}

function describeImport({ before, after }: Pair, moved: Set<string>): string | undefined {
  const lost =
    before.language &&
    before.role !== "source" &&
    lostImport(before.statements, after.statements, before.language, moved);
  return lost ? `drops or redirects an import that existing tests use (line ${lost.line} of the old file)` : undefined;
}
