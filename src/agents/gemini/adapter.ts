import { randomUUID } from "node:crypto";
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
    return {
      read,
      model: access.route,
      // In a plain prompt `@path` inlines a file. What follows a custom command reaches the model as it is.
      stdin: `/task \n${withSchema(call.prompt, call.role)}`,
      launch(inside): Launch {
        const { cwd, note, files } = startAside(inside);
        return {
          argv: [path, ...flags(call, inside)],
          cwd,
          env: { ...access.env(inside.modelUrl ?? ""), GEMINI_CLI_HOME: inside.home, GEMINI_CLI_NO_RELAUNCH: "true" },
          homeFiles: {
            ...files,
            ".gemini/settings.json": JSON.stringify(settings(call, access.authType)),
            ".gemini/commands/task.toml": `prompt = ${JSON.stringify(note)}`,
            "role.toml": policy(call),
          },
        };
      },
    };
  },
  reader: geminiReader,
  flags,
};

function flags({ agent, role }: Flagged, { home, workspace }: Inside): string[] {
  return [
    ...["--output-format", "stream-json", "--skip-trust", "--include-directories", workspace],
    ...["--policy", `${home}/role.toml`],
    ...(AUTHORITY[role].workspace === "write" ? ["--approval-mode", "yolo"] : []),
    ...(agent.model ? ["--model", agent.model] : []),
  ];
}

function policy({ role }: AgentCall): string {
  const tools = [
    ...["read_file", "list_directory", "glob", "grep_search"],
    ...(AUTHORITY[role].workspace === "write" ? ["write_file", "replace"] : []),
    ...(AUTHORITY[role].runsCommands ? ["run_shell_command"] : []),
  ];
  const rule = (toolName: string | string[], decision: string, priority: number): string =>
    `[[rule]]\ntoolName = ${JSON.stringify(toolName)}\ndecision = "${decision}"\npriority = ${priority}\n`;
  return rule("*", "deny", 900) + rule(tools, "allow", 950);
}

function settings({ agent: { effort }, limits }: AgentCall, authType: string): object {
  // Gemini 2.5 takes a number of tokens, and later models a level.
  const thinkingConfig = Number(effort) ? { thinkingBudget: Number(effort) } : { thinkingLevel: effort?.toUpperCase() };
  const override = { match: { isChatModel: true }, modelConfig: { generateContentConfig: { thinkingConfig } } };
  return {
    security: { auth: { selectedType: authType } },
    privacy: { usageStatisticsEnabled: false },
    general: { maxAttempts: 2, enableAutoUpdate: false, enableAutoUpdateNotification: false },
    advanced: { ignoreLocalEnv: true },
    // Instruction files have no off switch, so they get a name that no checkout has.
    context: { fileName: [`${randomUUID()}.md`] },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    tools: { shell: { inactivityTimeout: Math.ceil(limits.totalMs / 4000) } },
    modelConfigs: { customOverrides: effort ? [override] : [] },
  };
}
