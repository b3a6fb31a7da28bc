import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { LoopError } from "../config/errors.ts";
import { CONFIG_FILE } from "../config/load.ts";
import { packageFile } from "../config/package-files.ts";
import type { AgentChoice, Config } from "../config/schema.ts";
import { writeText } from "../config/text-file.ts";
import { openRepo, type Repo } from "../git/repo.ts";
import { gitIn } from "../git/run.ts";
import { installLoop } from "./install.ts";

export const AGENT_SCRIPT = "loop/scripted-agent.mjs";
export const DEMO_CAP_USD = 5;

// The sample has an identity of its own, so it needs neither the user's nor their signing key.
const GIT_SETTINGS = { "user.name": "Demo", "user.email": "demo@example.invalid", "commit.gpgSign": "false" };

/** Makes the demo's repository, with its issues and with the scripts that `init` infers. */
export async function createSample(folder: string | undefined): Promise<Repo> {
  const root = folder === undefined ? mkdtempSync(join(tmpdir(), "maintainer-loop-demo-")) : emptyFolder(folder);
  cpSync(packageFile("templates/demo/sample"), root, { recursive: true });
  const git = gitIn(root);
  await git.text(["init", "--quiet", "--template=", "--initial-branch=main"]);
  for (const setting of Object.entries(GIT_SETTINGS)) await git.text(["config", ...setting]);
  await installLoop(root);
  cpSync(packageFile("templates/demo/issues"), join(root, ".loop/issues"), { recursive: true });
  return openRepo(root);
}

/** Writes the settings and makes the first commit. Without an agent, the scripted one is installed. */
export async function commitSample(
  { root, git }: Repo,
  agent: AgentChoice | undefined,
  sandbox: Config["sandbox"]["kind"],
): Promise<void> {
  if (!agent) cpSync(packageFile("templates/demo/agent.mjs"), join(root, AGENT_SCRIPT));
  const config = {
    agent: agent ?? { kind: "command", command: [process.execPath, AGENT_SCRIPT] },
    tracker: { kind: "files" },
    sandbox: { kind: sandbox },
    limits: { costUsd: DEMO_CAP_USD },
  };
  writeText(join(root, CONFIG_FILE), stringify(config));
  await git.text(["add", "--all"]);
  await git.text(["commit", "--quiet", "--message", "Start the sample"]);
}

function emptyFolder(folder: string): string {
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0)) {
    throw new LoopError(`${resolve(folder)} is not an empty folder. Give --dir a new one.`);
  }
  mkdirSync(folder, { recursive: true });
  return resolve(folder);
}
