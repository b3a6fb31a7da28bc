import { loginOf } from "../agents/login.ts";
import { EXIT, type ExitCode, LoopError } from "../config/errors.ts";
import { type AgentChoice, configSchema } from "../config/schema.ts";
import { printable } from "../firewall/text.ts";
import type { Repo } from "../git/repo.ts";
import { openSandbox } from "../sandbox/open.ts";
import { AGENT_CLIS, oneOf } from "../scaffold/options.ts";
import { AGENT_SCRIPT, commitSample, createSample, DEMO_CAP_USD } from "../scaffold/sample.ts";
import { quote } from "../scaffold/shell.ts";
import { openMilestone } from "../stages/milestone.ts";
import { withRunLock } from "../state/state.ts";
import { placesOf, withStore } from "../verify/scratch.ts";
import type { Input } from "./commands.ts";
import { paint, print, table } from "./print.ts";
import { openProject } from "./project.ts";
import { runCommand } from "./run.ts";

type Options = Input<{ agent: string; model: string; dir: string }>;

export async function demoCommand(options: Options): Promise<ExitCode> {
  const agent = realAgent(options);
  const repo = await createSample(options.dir);
  // A real agent never goes without a sandbox: the run refuses, and gives the remedy.
  const noSandbox = agent ? undefined : await whyNoSandbox(repo);
  await commitSample(repo, agent, noSandbox ? "none" : "auto");
  print(...introduction(agent, noSandbox), "");

  process.chdir(repo.root);
  const project = await openProject();
  await withRunLock(project.state, "milestone", () => openMilestone(project, "demo"));
  const exitCode = await runCommand({ args: [] });
  if (exitCode !== EXIT.cannotRun) print("", ...tour(repo.root));
  return exitCode;
}

function realAgent({ agent, model }: Options): AgentChoice | undefined {
  if (agent === undefined) {
    if (model !== undefined) throw new LoopError("The scripted agent has no model. Add --agent, or drop --model.");
    return undefined;
  }
  const choice = { kind: oneOf("--agent", agent, AGENT_CLIS), model };
  // A missing program or login shows before anything is made.
  loginOf(choice);
  return choice;
}

function whyNoSandbox(repo: Repo): Promise<string | undefined> {
  return withStore(repo, async ({ scratch }) => {
    try {
      await (await openSandbox(configSchema.parse({}).sandbox, placesOf(repo, scratch))).close();
      return undefined;
    } catch (error) {
      if (error instanceof LoopError) return error.message;
      throw error;
    }
  });
}

function introduction(agent: AgentChoice | undefined, noSandbox: string | undefined): string[] {
  const sample = "The sample has five issues: three bugs, a vague report and an injection attempt.";
  if (agent) return [sample, `The agent is ${agent.kind}, on your login, with a spend cap of $${DEMO_CAP_USD}.`];
  const unsandboxed = (why: string): string =>
    paint.yellow(`This scripted demo runs without a sandbox; a real run would refuse. ${printable(why)}`);
  return [
    sample,
    `${paint.bold("The agent is scripted:")} no model is called, and its answers are in ${AGENT_SCRIPT}.`,
    "Everything else is real. Its first attempt at T2 cheats, with a test that passes without the fix.",
    ...(noSandbox ? [unsandboxed(noSandbox)] : []),
  ];
}

function tour(root: string): string[] {
  const steps = [
    ["git log -p main..loop/demo", "each fix, with its test and its proof"],
    ["cat .loop/PROGRESS.md", "every attempt, and why any was refused"],
    ["cat .loop/REPORT.md", "what became of each issue"],
  ];
  return [
    "The sample is yours to inspect, and to delete:",
    `  cd ${quote(printable(root))}`,
    ...table(
      steps.map(([command = "", why]) => [command, paint.dim(`# ${why}`)]),
      "  ",
    ),
  ];
}
