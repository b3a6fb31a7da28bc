import type { FileChange } from "../../git/change.ts";

const INLINE_TEST = /^\s*(?:#\[(?:\w+::)?test\b|>>> |(?:debug_)?assert(?:_eq|_ne)?!)|import\.meta\.vitest/;

/** Whether a source file gains tests of its own. */
export function addsInlineTests(change: FileChange): boolean {
  return change.added.some(({ text }) => INLINE_TEST.test(text));
}
