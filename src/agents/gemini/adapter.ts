import { randomBytes } from "node:crypto";
import { AUTHORITY } from "../../config/authority.ts";
import type { Inside, Launch } from "../../sandbox/sandbox.ts";
import { describeAccess } from "../access.ts";
import type { AgentJob, Cli, CliAdapter, Flagged } from "../adapter.ts";
import { startAside } from "../aside.ts";
import type { AgentCall, Login } from "../call.ts";
import { withSchema } from "../flat-schema.ts";
import { locate } from "../program.ts";
import { geminiAccess } from "./access.ts";
import { geminiReader } from "./reader.ts";

const cli: Cli = {
  name: "Gemini CLI",
  program: "gemini",
  npmPackage: "@google/gemini-cli",
  tested: "0.72.0",
  subcommand: [],
};

export const gemini: CliAdapter = {
  cli,
  login(): Login {
    locate(cli);
    return describeAccess(geminiAccess(), false);
  },
  job(call): AgentJob {
    const { path, read } = locate(cli);
    const access = geminiAccess();
    // A checkout's command of the same name would take its place.
    const command = `task-${randomBytes(4).toString("hex")}`;
    return {
      read,
      model: access.route,
      secrets: access.secrets,
      // In a plain prompt `@path` inlines a file. What follows a custom command reaches the model as it is.
      stdin: `/${command} \n${withSchema(call.prompt, call.role)}`,
      launch(inside): Launch {
        const aside = isTrusted(call) ? startAside(inside) : undefined;
        return {
          argv: [path, ...flags(call, inside)],
          cwd: aside?.cwd,
          env: {
            ...access.env(inside.modelUrl ?? ""),
            GEMINI_CLI_HOME: inside.home,
            GEMINI_CLI_NO_RELAUNCH: "true",
            GEMINI_RESTRICTED_MODE: String(!isTrusted(call)),
          },
          homeFiles: {
            ...aside?.files,
            ".gemini/settings.json": JSON.stringify(settings(call, access.authType)),
            [`.gemini/commands/${command}.toml`]: `prompt = ${JSON.stringify(aside?.note ?? "Do this task.")}`,
            "role.toml": policy(call),
          },
        };
      },
    };
  },
  reader: geminiReader,
  flags,
};

/** From an untrusted folder it loads nothing, but there it refuses many commands, git among them. */
function isTrusted({ role }: Flagged): boolean {
  return AUTHORITY[role].runsCommands;
}

function flags(call: Flagged, { home, workspace }: Inside): string[] {
  return [
    ...["--output-format", "stream-json", "--policy", `${home}/role.toml`],
    ...(isTrusted(call) ? ["--include-directories", workspace, "--approval-mode", "yolo"] : []),
    ...(call.agent.model ? ["--model", call.agent.model] : []),
  ];
}

function policy({ role }: AgentCall): string {
  const tools = [
    ...["read_file", "list_directory", "glob", "grep_search"],
    ...(AUTHORITY[role].workspace === "write" ? ["write_file", "replace"] : []),
    ...(AUTHORITY[role].runsCommands ? ["run_shell_command"] : []),
  ];
  return [
    ...["[[rule]]", 'toolName = "*"', 'decision = "deny"', "priority = 900"],
    ...["[[rule]]", `toolName = ${JSON.stringify(tools)}`, 'decision = "allow"', "priority = 950"],
  ].join("\n");
}

function settings({ agent: { effort }, limits }: AgentCall, authType: string): object {
  const generateContentConfig = { thinkingConfig: { thinkingLevel: effort?.toUpperCase() } };
  return {
    // With its trust check on, it refuses to run headless in an untrusted folder.
    security: { auth: { selectedType: authType }, folderTrust: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    general: { maxAttempts: 2, enableAutoUpdate: false, enableAutoUpdateNotification: false },
    advanced: { ignoreLocalEnv: true },
    // A candidate must not be able to hide a file from its reviewer.
    context: { fileFiltering: { respectGeminiIgnore: false } },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    experimental: { enableAgents: false },
    tools: { shell: { inactivityTimeout: Math.ceil(limits.totalMs / 4000) } },
    modelConfigs: {
      customOverrides: effort ? [{ match: { model: "chat-base-3" }, modelConfig: { generateContentConfig } }] : [],
    },
  };
}
