import { posix } from "node:path";
import { printable } from "../firewall/text.ts";

// Cargo, Go, Maven, Gradle, PHP, and the transformers behind Vitest.
const COMPILER =
  /^error: could not compile|^FAIL\s.*\[build failed\]$|^\[ERROR\] COMPILATION ERROR|^> Compilation failed|^(?:PHP )?Parse error: |^Error: Transform failed with/;
const SYNTAX = /^(?:E\s+)?(?:Syntax|Indentation)Error\b/;
/** Node and Python name the place above the error. So does Node for one that the code throws itself, with its line. */
const PLACE = /([^/\\"]+)(?::\d+|", line \d+)$/;

/** Whether a run failed because the code did not compile. `paths` are the files that may be at fault. */
export function failedToBuild(output: string, paths: string[]): boolean {
  const names = paths.map((path) => posix.basename(path));
  const lines = printable(output)
    .split("\n")
    .map((line) => line.slice(0, 300).replace(/^# /, "").trim());
  const blames = (above: string[]): boolean =>
    above.some((line) => names.includes(PLACE.exec(line)?.[1] ?? "")) &&
    !above.some((line) => /\bSyntaxError\(/.test(line));
  return lines.some(
    (line, at) => COMPILER.test(line) || (SYNTAX.test(line) && blames(lines.slice(Math.max(0, at - 5), at))),
  );
}
