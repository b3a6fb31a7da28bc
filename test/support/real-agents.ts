import which from "which";
import { missingSandbox, testUnless } from "./sandbox.ts";

export const KEY = ["dummy", "key", "7f3a9c"].join("-");

/** Each real CLI, and the variables that give it a dummy API key for a scripted server. */
export const REAL_AGENTS = {
  claude: {
    agent: { kind: "claude", model: "sonnet" },
    env: (url) => ({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url }),
  },
  codex: {
    agent: { kind: "codex" },
    env: (url) => ({ CODEX_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1` }),
  },
  gemini: {
    agent: { kind: "gemini" },
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
  },
  opencode: {
    agent: { kind: "opencode", model: "anthropic/claude-sonnet-4-5" },
    env: (url) => ({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url }),
  },
};

/** `test` for what needs the sandbox and these CLIs. */
export function testWith(...programs) {
  const needed = programs.includes("opencode") ? [...programs, "rg"] : programs;
  const missing = needed.find((program) => !which.sync(program, { nothrow: true }));
  return testUnless(missing ? `${missing} is not on PATH; .ci/install-tools installs it` : missingSandbox());
}

/** Where the workspace is, as a model learns it from its CLI. */
export function workspaceIn({ body }) {
  const text = JSON.stringify(body);
  const told = /The repository is (\/\S+)\. /.exec(text);
  return (told ?? /(?:working directory: |Directories:\*\*\\n +- |<cwd>)(\/[^\s<\\"]+)/.exec(text))[1];
}
