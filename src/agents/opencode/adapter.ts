import which from "which";
import { AUTHORITY } from "../../config/authority.ts";
import { LoopError } from "../../config/errors.ts";
import type { Inside, Launch } from "../../sandbox/sandbox.ts";
import { describeAccess } from "../access.ts";
import type { AgentJob, Cli, CliAdapter, Flagged } from "../adapter.ts";
import { startAside } from "../aside.ts";
import type { AgentCall, Login } from "../call.ts";
import { withSchema } from "../flat-schema.ts";
import { locate } from "../program.ts";
import { type OpenCodeAccess, openCodeAccess } from "./access.ts";
import { openCodeReader } from "./reader.ts";

const cli: Cli = {
  name: "OpenCode",
  program: "opencode",
  npmPackage: "opencode-ai",
  tested: "1.19.5",
  subcommand: ["run"],
};

const SWITCHED_OFF = ["PROJECT_CONFIG", "EXTERNAL_SKILLS", "CLAUDE_CODE", "MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD"];

export const opencode: CliAdapter = {
  cli,
  login(agent): Login {
    locate(cli);
    ripgrep();
    const access = openCodeAccess(agent);
    return describeAccess(access, access.standIn.type === "api");
  },
  job(call): AgentJob {
    const { path, read } = locate(cli);
    const access = openCodeAccess(call.agent);
    return {
      read: [...read, ripgrep()],
      model: access.route,
      secrets: access.secrets,
      stdin: withSchema(call.prompt, call.role),
      launch(inside): Launch {
        const { cwd, note, files } = startAside(inside);
        return {
          argv: [path, ...cli.subcommand, ...flags(call), "--dir", cwd],
          cwd,
          env: {
            ...Object.fromEntries(SWITCHED_OFF.map((feature) => [`OPENCODE_DISABLE_${feature}`, "1"])),
            OPENCODE_DB: ":memory:",
            OPENCODE_AUTH_CONTENT: JSON.stringify({ [access.provider]: access.standIn }),
            OPENCODE_CONFIG_CONTENT: JSON.stringify(settings(call, access, inside)),
            OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(call.limits.totalMs / 4)),
          },
          homeFiles: { ...files, "repository.md": note },
        };
      },
    };
  },
  reader: openCodeReader,
  flags,
};

function ripgrep(): string {
  const path = which.sync("rg", { nothrow: true });
  if (path) return path;
  throw new LoopError("OpenCode searches with `rg`, which it cannot download in the sandbox. Install ripgrep.");
}

function flags({ agent }: Flagged): string[] {
  return [
    // Without a title it spends a model call on one.
    ...["--format", "json", "--pure", "--title", "run"],
    // Its retries show only in its log.
    ...["--print-logs", "--log-level", "ERROR"],
    ...["--model", agent.model ?? ""],
    ...(agent.effort ? ["--variant", agent.effort] : []),
  ];
}

function settings({ role }: AgentCall, { provider, model, path }: OpenCodeAccess, inside: Inside): object {
  const { workspace, runsCommands } = AUTHORITY[role];
  const tools = ["read", "grep", "glob", ...(workspace === "write" ? ["edit"] : []), ...(runsCommands ? ["bash"] : [])];
  return {
    // No rule may say "ask": the refusal ends the run. The last rule that matches wins.
    permission: {
      "*": "deny",
      ...Object.fromEntries(tools.map((tool) => [tool, "allow"])),
      external_directory: { "*": runsCommands ? "allow" : "deny", [`${inside.workspace}/*`]: "allow" },
    },
    instructions: [`${inside.home}/repository.md`],
    snapshot: false,
    lsp: false,
    formatter: false,
    share: "disabled",
    enabled_providers: [provider],
    // Naming the model lets one that is newer than the CLI's own list run.
    provider: { [provider]: { options: { baseURL: `${inside.modelUrl}${path}` }, models: { [model]: {} } } },
  };
}
