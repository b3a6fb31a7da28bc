import { type Diagnosis, EXIT, type ExitCode } from "../config/errors.ts";
import { printable } from "../firewall/text.ts";
import { diagnose } from "../stages/diagnose.ts";
import type { Input } from "./commands.ts";
import { watchInterrupts } from "./interrupts.ts";
import { paint, print, printJson, tint } from "./print.ts";

export async function doctorCommand({ json }: Input<{ json: boolean }>): Promise<ExitCode> {
  const checks: Diagnosis[] = [];
  await diagnose(watchInterrupts(), (check) => {
    checks.push(check);
    const indent = (text: string): string =>
      printable(text)
        .trim()
        .replaceAll("\n", `\n${" ".repeat(9)}`);
    const remedy = check.status === "ok" || !check.remedy ? "" : `\n${check.remedy}`;
    if (!json)
      print(
        `${tint(check.status)}${" ".repeat(8 - check.status.length)} ${paint.bold(check.name)}: ${indent(check.detail + remedy)}`,
      );
  });
  const ok = checks.every((check) => check.status !== "failed");
  if (json) printJson({ ok, checks });
  else
    print(
      "",
      ok
        ? "Ready to run. For the next step: maintainer-loop status"
        : "Mend what failed, and run maintainer-loop doctor again.",
    );
  return ok ? EXIT.finished : EXIT.cannotRun;
}
