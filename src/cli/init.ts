import { existsSync } from "node:fs";
import { join } from "node:path";
import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { CONFIG_FILE, loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { oneLine } from "../firewall/text.ts";
import { openRepo } from "../git/repo.ts";
import { type Answers, type Installed, installLoop } from "../scaffold/install.ts";
import { AGENT_CLIS, oneOf } from "../scaffold/options.ts";
import { locate } from "../trackers/github/locate.ts";
import type { Input } from "./commands.ts";
import { askYesOrNo } from "./confirm.ts";
import { paint, print, printJson, table } from "./print.ts";

type Options = Input<{ agent: string; tracker: string; write: boolean; actions: boolean; json: boolean }>;

export async function initCommand(options: Options): Promise<ExitCode> {
  const { root } = await openRepo();
  const isConfigured = existsSync(join(root, CONFIG_FILE));
  const config = loadConfig(root);
  const answers = isConfigured ? undefined : await gatherAnswers(options, config, root);
  const installed = await installLoop(root, answers);
  if (options.actions) {
    const { files, notes } = (await import("../scaffold/actions.ts")).installActions(root, loadConfig(root));
    installed.files.push(...files);
    installed.notes.push(...notes);
  }

  const hasFlags = [options.agent, options.tracker, options.write].some((flag) => flag !== undefined);
  const notes = [
    ...installed.notes,
    ...(answers ? [trackerNote(answers)] : []),
    ...(!answers && hasFlags ? [`${CONFIG_FILE} was already there, so the flags changed nothing. Edit it.`] : []),
    ...(installed.needsGate ? ["No gate could be inferred: loop/gate.sh fails until you fill it in."] : []),
  ];
  const next = "maintainer-loop doctor";
  if (options.json) printJson({ ...installed, notes, next });
  else {
    const first = installed.needsGate ? "fill in loop/gate.sh, then run " : "";
    print(...fileLines(installed), "", ...notes.map((note) => oneLine(note, 400)), `Next: ${first}${next}`);
  }
  return EXIT.finished;
}

async function gatherAnswers(options: Options, defaults: Config, root: string): Promise<Answers> {
  const agent = oneOf("--agent", options.agent ?? "claude", AGENT_CLIS);
  const remote = await locate(defaults.tracker, root).catch((error) => {
    if (error instanceof LoopError) return undefined;
    throw error;
  });
  const tracker = oneOf("--tracker", options.tracker ?? (remote ? "github" : "files"), ["github", "files"] as const);
  const mayAsk = tracker === "github" && process.stdin.isTTY && process.stdout.isTTY && !options.json;
  const place = remote ? oneLine(`${remote.repo.owner}/${remote.repo.name}`, 200) : "GitHub";
  return { agent, tracker, write: options.write ?? (mayAsk ? await askToWrite(place) : false) };
}

async function askToWrite(place: string): Promise<boolean> {
  const answer = await askYesOrNo(
    `May the loop label issues and ask reporters a question on ${place}, under your login?`,
  );
  if (answer === undefined) throw new LoopError("Cancelled. Nothing was written.", EXIT.interrupted);
  return answer;
}

function trackerNote({ tracker, write }: Answers): string {
  if (tracker === "files") return `Issues come from .loop/issues/<number>.md. For GitHub's, edit ${CONFIG_FILE}.`;
  return write
    ? "Issues come from GitHub, where the loop may set labels and ask questions."
    : "Issues come from GitHub. Labels and questions stay drafts until you set tracker.write: true.";
}

function fileLines({ stacks, files }: Installed): string[] {
  const rows = files.map(({ action, path }) => [(action === "kept" ? paint.dim : paint.green)(action), path]);
  return [`Found ${stacks.join(" and ") || "no known stack"}.`, ...table(rows, "  ")];
}
