import { appendFileSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LoopError, messageOf } from "../config/errors.ts";
import { CONFIG_FILE } from "../config/load.ts";
import { packageFile } from "../config/package-files.ts";
import type { AgentKind, Config } from "../config/schema.ts";
import { gitIn } from "../git/run.ts";
import { inferScripts } from "./infer.ts";
import { renderScripts } from "./render-scripts.ts";
import { surveyRepository } from "./survey.ts";

export interface Answers {
  agent: AgentKind;
  tracker: Config["tracker"]["kind"];
  write: boolean;
}

export interface Installed {
  stacks: string[];
  files: { path: string; action: "created" | "updated" | "kept" }[];
  /** The gate is the one that fails until it is filled in. */
  needsGate: boolean;
  notes: string[];
}

const COPIED = { "templates/loop/prompts": "loop/prompts", "templates/claude/agents": ".claude/agents" };

/** Adds whatever is missing of the loop's files; without `answers`, no settings. A file that is there stays as it is. */
export async function installLoop(root: string, answers?: Answers): Promise<Installed> {
  const inference = inferScripts(await surveyRepository(root));
  const scripts = renderScripts(inference);
  const wanted = { ...(answers && { [CONFIG_FILE]: renderConfig(answers) }), ...scripts, ...templates() };
  const files = Object.entries(wanted).map(([path, text]) => ({ path, action: create(root, path, text) }));
  const gate = join(root, "loop/gate.sh");
  const isOurGate = existsSync(gate) && readFileSync(gate, "utf8") === scripts["loop/gate.sh"];
  return {
    stacks: inference.stacks,
    files: [...files, { path: ".gitignore", action: await ignoreState(root) }],
    needsGate: isOurGate && inference.gate.length === 0,
    notes: isOurGate ? inference.notes : [],
  };
}

export function template(path: string): string {
  return readFileSync(packageFile(path), "utf8");
}

function templates(): Record<string, string> {
  const copies = Object.entries(COPIED).flatMap(([from, to]) =>
    readdirSync(packageFile(from)).map((name) => [`${to}/${name}`, template(`${from}/${name}`)]),
  );
  return { "loop/smoke.sh.example": template("templates/loop/smoke.sh.example"), ...Object.fromEntries(copies) };
}

function renderConfig({ agent, tracker, write }: Answers): string {
  // A YAML writer would indent the commented settings under `tracker`, where they are wrong once uncommented.
  return template("templates/loop/config.yaml")
    .replace("kind: claude", `kind: ${agent}`)
    .replace("kind: github", `kind: ${tracker}`)
    .replace("write: false", `write: ${write}`);
}

export function create(root: string, path: string, content: string | Buffer): "created" | "kept" {
  const target = join(root, path);
  try {
    if (lstatSync(target, { throwIfNoEntry: false })) return "kept";
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content, { flag: "wx", mode: content.indexOf("#!") === 0 ? 0o777 : 0o666 });
    return "created";
  } catch (error) {
    throw new LoopError(`Could not create ${path}: ${messageOf(error)}. Clear the way and run init again.`);
  }
}

async function ignoreState(root: string): Promise<"created" | "updated" | "kept"> {
  const { code } = await gitIn(root).attempt(["check-ignore", "--quiet", "--no-index", ".loop/"]);
  if (code === 0) return "kept";
  if (create(root, ".gitignore", "/.loop/\n") === "created") return "created";
  const path = join(root, ".gitignore");
  if (!lstatSync(path).isFile()) {
    throw new LoopError(".gitignore is not a regular file, so git does not read it. Replace it and run init again.");
  }
  const text = readFileSync(path, "latin1");
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : newline}/.loop/${newline}`);
  return "updated";
}
