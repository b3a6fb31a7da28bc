import { AGENT_ROLES } from "../config/authority.ts";
import { type Diagnosis, LoopError, splitRemedy } from "../config/errors.ts";
import { removeTree } from "../config/remove-tree.ts";
import type { AgentChoice } from "../config/schema.ts";
import { freshFolder } from "../sandbox/paths.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Cli, CliAdapter } from "./adapter.ts";
import { ADAPTERS } from "./adapters.ts";
import { tailOf } from "./lines.ts";
import { installing, locate } from "./program.ts";

const PROBE_MS = 60_000;

/** An agent's lines of `doctor`. No model is called. Without a sandbox the program is found, but not started. */
export async function diagnoseAgent(
  agent: AgentChoice,
  sandbox: Sandbox | undefined,
  scratch: string,
): Promise<Diagnosis[]> {
  const adapter = ADAPTERS[agent.kind];
  const login = (): Diagnosis => attempt(`${agent.kind} login`, (name) => diagnoseLogin(name, agent));
  if (!("cli" in adapter)) return [login()];

  const found = attempt(agent.kind, (name) => ({ name, status: "ok", detail: locate(adapter.cli).path }));
  if (found.status === "failed") return [found];
  if (!sandbox) return [found, login()];
  const dir = freshFolder(scratch, "doctor");
  return [await diagnoseProgram(agent, adapter, sandbox, dir).finally(() => removeTree(dir)), login()];
}

function attempt(name: string, check: (name: string) => Diagnosis): Diagnosis {
  try {
    return check(name);
  } catch (error) {
    if (!(error instanceof LoopError)) throw error;
    return { name, status: "failed", ...splitRemedy(error.message) };
  }
}

function diagnoseLogin(name: string, agent: AgentChoice): Diagnosis {
  const { payer, warning } = ADAPTERS[agent.kind].login(agent);
  return warning
    ? { name, status: "warning", ...splitRemedy(warning) }
    : { name, status: "ok", detail: `paid by ${payer}` };
}

async function diagnoseProgram(
  agent: AgentChoice,
  { cli, flags }: CliAdapter,
  sandbox: Sandbox,
  dir: string,
): Promise<Diagnosis> {
  const name = agent.kind;
  const [about, help] = await Promise.all([
    ask(cli, ["--version"], sandbox, dir),
    ask(cli, [...cli.subcommand, "--help"], sandbox, dir),
  ]);
  const broken = [about, help].find(({ ok }) => !ok);
  if (broken) {
    const detail = `${cli.name} does not start in the sandbox: ${broken.output.slice(-500).trim()}`;
    return {
      name,
      status: "failed",
      detail,
      remedy: `Add its files to \`sandbox.read\`, or reinstall it. ${installing(cli)}`,
    };
  }

  const title = `${cli.name} ${/^\D{0,20}(\d+\.\d+\.\d+)/m.exec(about.output)?.[1] ?? "of an unknown version"}`;
  const limits = { totalMs: 1, idleMs: 1, budgetUsd: 1 };
  const inside = { workspace: dir, home: dir, modelUrl: undefined };
  const needed = AGENT_ROLES.flatMap((role) => flags({ agent, role, limits, sandbox }, inside));
  const listed = new Set(help.output.match(/--[\w-]+/g));
  const missing = [...new Set(needed)].filter((word) => word.startsWith("--") && !listed.has(word));
  if (missing.length === 0) return { name, status: "ok", detail: title };
  return { name, status: "failed", detail: `${title} lacks ${missing.join(", ")}.`, remedy: installing(cli) };
}

async function ask(cli: Cli, args: string[], sandbox: Sandbox, dir: string): Promise<{ ok: boolean; output: string }> {
  const { path, read } = locate(cli);
  const output = tailOf(200_000);
  const end = await sandbox.run({
    role: "review",
    workspace: { dir },
    launch: () => ({ argv: [path, ...args] }),
    read,
    timeoutMs: PROBE_MS,
    signal: new AbortController().signal,
    onOutput: (chunk) => output.add(chunk.toString()),
  });
  return { ok: end.kind === "exited" && end.code === 0, output: output.text() };
}
