import { AUTHORITY } from "../../config/authority.ts";
import { describeAccess, PLACEHOLDER } from "../access.ts";
import type { AgentJob, Cli, CliAdapter, Flagged } from "../adapter.ts";
import type { Login } from "../call.ts";
import { flatSchema } from "../flat-schema.ts";
import { locate } from "../program.ts";
import { claudeAccess } from "./access.ts";
import { claudeReader } from "./reader.ts";

const cli: Cli = {
  name: "Claude Code",
  program: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  tested: "2.1.358",
  subcommand: [],
};

export const claude: CliAdapter = {
  cli,
  login(): Login {
    locate(cli);
    return describeAccess(claudeAccess(), true);
  },
  job(call): AgentJob {
    const { path, read } = locate(cli);
    const access = claudeAccess();
    return {
      read,
      model: access.route,
      secrets: access.secrets,
      stdin: call.prompt,
      tellsPriceOnInterrupt: true,
      launch: ({ home, modelUrl = "" }) => ({
        argv: [path, ...flags(call)],
        env: {
          [access.variable]: PLACEHOLDER,
          ANTHROPIC_BASE_URL: modelUrl,
          CLAUDE_CONFIG_DIR: `${home}/.claude`,
          // Otherwise `@path` in the prompt inlines that file.
          CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
          CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
          CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
          // The gateway would refuse both: the advisor is a tool that the vendor runs.
          CLAUDE_CODE_DISABLE_ADVISOR_TOOL: "1",
          CLAUDE_CODE_GZIP_REQUEST_BODIES: "0",
          CLAUDE_CODE_MAX_RETRIES: "3",
          // The default of two minutes would cut many test suites short.
          BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(call.limits.totalMs / 4)),
          BASH_MAX_TIMEOUT_MS: String(Math.ceil(call.limits.totalMs)),
        },
      }),
    };
  },
  reader: claudeReader,
  flags,
};

function flags({ agent, role, limits }: Flagged): string[] {
  const writes = AUTHORITY[role].workspace === "write";
  const shell = AUTHORITY[role].runsCommands ? ["Bash"] : [];
  return [
    ...["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
    // These keep the checkout's settings, hooks, MCP servers, skills and CLAUDE.md out.
    ...["--restricted", "--strict-mcp-config", "--disable-slash-commands"],
    ...["--tools", ["Read", "Grep", "Glob", ...(writes ? ["Edit", "Write"] : []), ...shell].join()],
    ...shell.flatMap((tool) => ["--allowedTools", tool]),
    ...["--permission-mode", writes ? "acceptEdits" : "dontAsk", "--permission-prompts", "none"],
    ...(agent.model ? ["--model", agent.model] : []),
    ...(agent.effort ? ["--effort", agent.effort] : []),
    ...(Number.isFinite(limits.budgetUsd) ? ["--max-budget-usd", Math.max(limits.budgetUsd, 0.0001).toFixed(4)] : []),
    // Workspaces differ in their path, which would otherwise spoil the cached system prompt.
    "--exclude-dynamic-system-prompt-sections",
    ...["--json-schema", flatSchema(role)],
  ];
}
