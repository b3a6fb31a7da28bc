import { quotePath } from "../../git/patch.ts";

export type ObjectionKind =
  | "no-change"
  | "credential"
  | "secret"
  | "protected"
  | "gate-file"
  | "symlink"
  | "submodule"
  | "binary"
  | "oversized"
  | "hidden-text"
  | "weakened-test"
  | "old-tests"
  | "unproven"
  | "install-script"
  | "new-action"
  | "silenced-scanner"
  | "untested";

/** A `fail` can never land. A `hold` lands once a person approves it. */
export interface Objection {
  kind: ObjectionKind;
  effect: "fail" | "hold";
  path?: string;
  /** Why the change is stopped. It names the path and quotes no content. */
  text: string;
  /** What a builder should do instead. A person is not shown it. */
  advice?: string;
}

/** A hold whose text is the path, followed by the rest of the sentence. */
export function hold(kind: ObjectionKind, path: string, rest: string, advice?: string): Objection {
  return { kind, effect: "hold", path, text: `${quotePath(path)} ${rest}`, advice };
}
