import { EXIT, type ExitCode } from "../config/errors.ts";
import { printable } from "../firewall/text.ts";
import { describeAuthority } from "../stages/authority.ts";
import { UNSANDBOXED } from "../stages/close-out/report.ts";
import type { Input } from "./commands.ts";
import { paint, print, printJson, table } from "./print.ts";
import { openProject } from "./project.ts";

export async function authorityCommand({ check, json }: Input<{ check: boolean; json: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  const { roles, shared, violations } = describeAuthority(project);
  const waived = project.config.sandbox.kind === "none" ? UNSANDBOXED : undefined;
  if (json)
    printJson({ ok: violations.length === 0, sandbox: project.config.sandbox.kind, waived, violations, roles, shared });
  else {
    for (const { name, lines } of check ? [] : [...roles, shared]) {
      const rows = lines.map(({ can, enforcedBy, what }) => [can, paint.dim(enforcedBy), printable(what)]);
      print(paint.bold(name), ...table(rows, "  "), "");
    }
    if (!check)
      print(
        paint.dim(
          "The middle column names what enforces the line: the OS, the agent's flags, the runner, or only the prompt.",
        ),
      );
    print(...violations.map((text) => paint.red(printable(text))));
    if (violations.length === 0)
      print(waived ? paint.yellow(`${waived} Their checks are skipped.`) : "The settings keep every invariant.");
  }
  return check && violations.length > 0 ? EXIT.workLeft : EXIT.finished;
}
