import { readFileSync } from "node:fs";
import { AUTHORITY } from "../../config/authority.ts";
import { packageFile } from "../../config/package-files.ts";
import type { Inside } from "../../sandbox/sandbox.ts";
import { describeAccess, PLACEHOLDER } from "../access.ts";
import type { AgentJob, Cli, CliAdapter, Flagged } from "../adapter.ts";
import type { AgentCall, Login } from "../call.ts";
import { flatSchema } from "../flat-schema.ts";
import { locate } from "../program.ts";
import { codexAccess } from "./access.ts";
import { codexReader } from "./reader.ts";

const cli: Cli = {
  name: "Codex",
  program: "codex",
  npmPackage: "@openai/codex",
  tested: "0.177.4",
  subcommand: ["exec"],
};

const FEATURES_OFF = [
  ...["plugins", "apps", "hooks", "image_generation", "goals", "sleep_tool", "view_image"],
  "unbounded_connection_retries",
];

export const codex: CliAdapter = {
  cli,
  login(): Login {
    locate(cli);
    return describeAccess(codexAccess(), false);
  },
  job(call): AgentJob {
    const { path, read } = locate(cli);
    const access = codexAccess();
    return {
      read: [...read, process.execPath],
      model: access.route,
      secrets: access.secrets,
      stdin: call.prompt,
      launch: (inside) => ({
        argv: [path, ...cli.subcommand, ...flags(call, inside), "-"],
        env: {
          CODEX_HOME: `${inside.home}/.codex`,
          CODEX_API_KEY: PLACEHOLDER,
          // It tells the reset of a usage limit in local time, so both sides must agree on the zone.
          TZ: Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
        },
        homeFiles: {
          ".codex/config.toml": settings(call, inside),
          "reply.schema.json": flatSchema(call.role),
          "file-tools.mjs": readFileSync(packageFile("dist/file-tools.entry.js"), "utf8"),
        },
      }),
    };
  },
  reader: codexReader,
  flags,
};

function flags({ agent, role, sandbox }: Flagged, { home }: Inside): string[] {
  // Codex's own sandbox cannot start inside the runner's, and would cut the tests off from their ports.
  const writing = sandbox.kind === "none" ? "workspace-write" : "danger-full-access";
  return [
    ...["--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check"],
    ...["--sandbox", AUTHORITY[role].workspace === "write" ? writing : "read-only"],
    ...(agent.model ? ["--model", agent.model] : []),
    ...["--output-schema", `${home}/reply.schema.json`],
  ];
}

function settings({ agent, role }: AgentCall, { home, workspace, modelUrl }: Inside): string {
  // A JSON string or list of strings is valid TOML.
  const toml = JSON.stringify;
  const withoutShell = [
    'developer_instructions = "You have no shell. Read the repository with the tools mcp__files__read_file({path, from}), ' +
      'mcp__files__search({pattern, path}) and mcp__files__list_files({path})."',
    "features.shell_tool = false",
    `mcp_servers.files.command = ${toml(process.execPath)}`,
    `mcp_servers.files.args = ${toml([`${home}/file-tools.mjs`, workspace])}`,
    "mcp_servers.files.required = true",
  ];
  return [
    'approval_policy = "never"',
    'web_search = "disabled"',
    "agents.enabled = false",
    "analytics.enabled = false",
    "allow_login_shell = false",
    "project_doc_max_bytes = 0",
    "skills.include_instructions = false",
    `projects.${toml(workspace)}.trust_level = "untrusted"`,
    ...FEATURES_OFF.map((feature) => `features.${feature} = false`),
    ...(AUTHORITY[role].runsCommands ? [] : withoutShell),
    ...(agent.effort ? [`model_reasoning_effort = ${toml(agent.effort)}`] : []),
    // The built-in provider tries WebSockets first, and its retries cannot be capped.
    'model_provider = "gateway"',
    "[model_providers.gateway]",
    'name = "gateway"',
    `base_url = ${toml(modelUrl)}`,
    'env_key = "CODEX_API_KEY"',
    'wire_api = "responses"',
    "request_max_retries = 1",
    "stream_max_retries = 2",
  ].join("\n");
}
