import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { EXIT } from "../config/errors.ts";
import { COMMANDS } from "./commands.ts";

const program = new Command("maintainer-loop")
  .description("Turns a tracker's open issues into a local branch of gated, proven and reviewed fixes.")
  .version(version)
  .helpCommand("help [command]", "show what a command takes, with examples")
  .showHelpAfterError("To see the commands: maintainer-loop --help")
  .addHelpText(
    "after",
    "\nExample:\n  maintainer-loop init\n  maintainer-loop milestone sweep-1\n  maintainer-loop run",
  )
  .exitOverride();

for (const [group, commands] of Object.entries(COMMANDS)) {
  for (const { usage, summary, options = {}, examples, load } of commands) {
    const command = program.command(usage).description(summary).helpGroup(`${group}:`);
    for (const [flags, help] of Object.entries(options)) command.option(flags, help);
    const example = `Example:\n${examples.map((words) => `  maintainer-loop ${words}`).join("\n")}`;
    command.addHelpText("after", `\n${example}`);
    command.showHelpAfterError(`${example}\nTo see what it takes: maintainer-loop help ${command.name()}`);
    command.action(async () => {
      // A command that never ends must not pass for one that succeeded.
      process.exitCode = EXIT.cannotRun;
      const input = { args: command.args, ...command.opts() };
      process.exitCode = await (await load())(input as never);
    });
  }
}

// A closed pipe or terminal must not end a run halfway through a step.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

void main(process.argv.slice(2));

async function main(args: string[]): Promise<void> {
  try {
    await program.parseAsync(asksAboutUnknownCommand(args) ? args.slice(1) : args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.finished : EXIT.cannotRun;
    else process.exitCode = (await import("./failure.ts")).reportFailure(error);
  }
  if (process.env.npm_config_user_agent) (await import("./not-installed.ts")).offerAlias();
}

/** Commander answers `help rnu` with the whole list. As a command, the word gets its suggestion. */
function asksAboutUnknownCommand([first, topic = ""]: string[]): boolean {
  return first === "help" && /^(?!help$)\w/.test(topic) && !program.commands.some((each) => each.name() === topic);
}
