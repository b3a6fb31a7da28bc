import { delimiter, resolve } from "node:path";
import which from "which";
import { printable } from "../firewall/text.ts";
import { quote } from "../scaffold/shell.ts";
import { hasNamedCommand, printError } from "./print.ts";

/**
 * Under `npx` or `npm run`, makes the commands that were suggested work in the user's shell. They are not rewritten,
 * because the same words can stand in a diff; and `npx maintainer-loop` would ask the registry for a stranger's package.
 */
export function offerAlias(): void {
  if (!hasNamedCommand() || process.env.CI) return;
  const own = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.endsWith("node_modules/.bin"));
  if (which.sync("maintainer-loop", { path: own.join(delimiter), nothrow: true })) return;
  const program = quote(printable(resolve(process.argv[1] ?? "")));
  printError(
    "",
    "maintainer-loop is not on your PATH. To use that name in this shell:",
    `  alias maintainer-loop=${quote(program)}`,
  );
}
