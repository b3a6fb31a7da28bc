import { execFileSync } from "node:child_process";
import { ADAPTERS } from "../agents/adapters.ts";
import { PROVIDERS } from "../agents/opencode/access.ts";
import { agentsInUse } from "../config/load.ts";
import { packageFile } from "../config/package-files.ts";
import type { AgentChoice, Config } from "../config/schema.ts";
import { create, type Installed, template } from "./install.ts";

const WORKFLOW = ".github/workflows/maintainer-loop.yml";
/** Not named `.tgz`, which many projects ignore. */
const ARCHIVE = "loop/actions/maintainer-loop.archive";

/** Adds the workflow, and a copy of this very program for it to run. A file that is there stays as it is. */
export function installActions(root: string, config: Config): Pick<Installed, "files" | "notes"> {
  const agents = agentsInUse(config);
  const passed = config.sandbox.env.filter((name) => /^(?!GITHUB_|GH_TOKEN$)[A-Z_]\w*$/i.test(name));
  const keys = [...new Set([...agents.flatMap(keysOf), ...passed])];
  const packages = agents.flatMap(({ kind }) =>
    kind === "command" ? [] : [`${ADAPTERS[kind].cli.npmPackage}@${ADAPTERS[kind].cli.tested}`],
  );
  const wanted = {
    [WORKFLOW]: renderWorkflow(keys, config.jobs),
    "loop/actions/install.sh": template("templates/actions/install.sh").replace(
      "<agents>",
      [...new Set(packages)].join(" "),
    ),
    [ARCHIVE]: packSelf(),
  };
  const notes = [
    "Commit these files to the default branch.",
    keys.length > 0 &&
      `On GitHub, give the environment maintainer-loop the secrets that you use of: ${keys.join(", ")}.`,
    agents.some(({ kind }) => kind === "command") &&
      "Commit your agent's program, or install it in loop/actions/install.sh.",
    config.tracker.kind === "files" && "The workflow cannot see .loop/issues. Set tracker.kind: github before it runs.",
  ];
  return {
    files: Object.entries(wanted).map(([path, content]) => ({ path, action: create(root, path, content) })),
    notes: notes.filter((note) => typeof note === "string"),
  };
}

function keysOf({ kind, model = "" }: AgentChoice): string[] {
  const keys = {
    claude: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
    codex: ["CODEX_API_KEY"],
    gemini: ["GEMINI_API_KEY"],
    opencode: Object.entries(PROVIDERS).flatMap(([name, { keyVariable }]) =>
      model.startsWith(`${name}/`) ? [keyVariable] : [],
    ),
    command: [],
  };
  return keys[kind];
}

function renderWorkflow(keys: string[], jobs: number): string {
  const linesOf = (name: string): string[] => template(`templates/actions/${name}.yml`).trimEnd().split("\n");
  const start = linesOf("start");
  const parts: Record<string, string[]> = {
    "- <start>": start,
    "- <start --no-agents>": [...start.slice(0, -1), `${start.at(-1)} --no-agents`],
    "- <resume>": linesOf("resume"),
    "<keys>": keys.map((key) => `${key}: \${{ secrets.${key} }}`),
    "max-parallel: <jobs>": [`max-parallel: ${jobs}`],
  };
  const lines = linesOf("maintainer-loop").flatMap(
    (line) => parts[line.trim()]?.map((part) => line.slice(0, line.search(/\S/)) + part) ?? [line],
  );
  return `${lines.join("\n")}\n`;
}

/** The libraries are bundled into `dist`, so these files run with nothing but Node.js. */
function packSelf(): Buffer {
  const args = ["--numeric-owner", "-czf", "-", "package.json", "LICENSE", "bin", "dist", "templates"];
  // Without it, the tar of macOS adds a hidden file for each one.
  const env = { ...process.env, COPYFILE_DISABLE: "1" };
  return execFileSync("tar", args, { cwd: packageFile("."), env, maxBuffer: 100_000_000 });
}
