import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { callAgent } from "../../src/agents/run.ts";
import { configSchema } from "../../src/config/schema.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { scratchDir } from "./scratch.ts";

const LOGIN_VARIABLES = /^(ANTHROPIC|CLAUDE|CODEX|OPENAI|CHATGPT|GEMINI|GOOGLE|CODE_ASSIST|OPENROUTER|XDG)_/;

/** Swaps the developer's own logins and home folder for these, until the test ends. Returns the home folder. */
export function useLogin(env = {}, homeFiles = {}) {
  const home = scratchDir(homeFiles);
  for (const name of Object.keys(process.env)) if (LOGIN_VARIABLES.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries<string>({ HOME: home, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

export async function sandboxFor(root, kind = "auto") {
  const places = { root, gitDir: join(root, ".git"), objectDirs: [], scratch: scratchDir() };
  const sandbox = await openSandbox(configSchema.parse({ sandbox: { kind } }).sandbox, places);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

/** One `callAgent` in a sandbox of its own, with what it printed and did. `alter` may change the sandbox's job. */
export async function agentCall({ root = scratchDir(), dir = scratchDir(), kind, limits, alter, ...call }: any) {
  const sandbox = await sandboxFor(root, kind);
  const [lines, actions] = [[], []];
  const end: any = await callAgent({
    role: "review",
    prompt: "Do the task.",
    subject: {},
    signal: new AbortController().signal,
    onSecrets: () => {},
    onLine: (line) => lines.push(line),
    onAction: (action) => actions.push(action),
    ...call,
    root,
    workspace: { dir },
    sandbox: { ...sandbox, run: (job) => sandbox.run(alter?.(job) ?? job) },
    limits: { totalMs: 100_000, idleMs: 100_000, budgetUsd: 5, ...limits },
  });
  return { end, lines, actions };
}

export const PRINT_PASS = `echo '{"verdict":"pass"}'`;
export const script = (text) => ({ kind: "command", command: ["sh", "-c", text] });
