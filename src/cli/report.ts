import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { EXIT, type ExitCode, errorCode, LoopError } from "../config/errors.ts";
import { writeText } from "../config/text-file.ts";
import { oneLine } from "../firewall/text.ts";
import { type Dossier, readDossier } from "../stages/dossier/dossier.ts";
import type { Input } from "./commands.ts";
import { print, printJson } from "./print.ts";
import { openProject } from "./project.ts";
import { reportLines } from "./report-lines.ts";

/** Characters of diff on a page. */
export const PAGE_DIFF_BUDGET = 2_000_000;

export async function reportCommand({ json, html }: Input<{ json: boolean; html: string }>): Promise<ExitCode> {
  if (html !== undefined) validateTarget(html);
  const dossier = await readDossier(await openProject(), html ? PAGE_DIFF_BUDGET : 0);
  if (html) await writePage(resolve(html), dossier);
  if (json) printJson({ ...dossier, commits: dossier.commits.map(withoutLines) });
  else print(...(html ? [`Wrote ${oneLine(html, 1000)}. Open it in a browser.`] : reportLines(dossier)));
  return EXIT.finished;
}

/** The page replaces what is there, so that must be a plain file. A dash means that the name was left out. */
function validateTarget(file: string): void {
  if (file === "" || file.startsWith("-") || (existsSync(file) && !statSync(file).isFile()))
    throw new LoopError(`--html needs the name of a file, such as report.html, and got "${oneLine(file, 200)}".`);
}

export async function writePage(path: string, dossier: Dossier): Promise<void> {
  const page = (await import("./report-page/page.ts")).renderPage(dossier);
  try {
    writeText(path, page);
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw new LoopError(
      `Could not write ${path} (${errorCode(error)}). Give --html a file in a folder that you can write to.`,
    );
  }
}

function withoutLines({ diff, ...commit }: Dossier["commits"][number]): object {
  const files = diff.files.map(({ status, path, added, removed }) => ({ status, path, added, removed }));
  return { ...commit, diff: { ...diff, files } };
}
