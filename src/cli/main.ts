import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { EXIT } from "../config/errors.ts";
import { COMMANDS } from "./commands.ts";

const program = new Command("maintainer-loop")
  .description("Turns a tracker's open issues into a local branch of gated, proven and reviewed fixes.")
  .version(version)
  .helpCommand(false)
  .showHelpAfterError("Add --help to see what it takes.")
  .addHelpText(
    "after",
    "\nExample:\n  maintainer-loop init\n  maintainer-loop milestone sweep-1\n  maintainer-loop run",
  )
  .exitOverride();

for (const [group, commands] of Object.entries(COMMANDS)) {
  for (const { usage, summary, options = {}, examples, load } of commands) {
    const command = program.command(usage).description(summary).helpGroup(`${group}:`);
    for (const [flags, help] of Object.entries(options)) command.option(flags, help);
    command.addHelpText("after", `\nExample:\n${examples.map((example) => `  maintainer-loop ${example}`).join("\n")}`);
    command.action(async () => {
      const input = { args: command.args, ...command.opts() };
      process.exitCode = await (await load())(input as never);
    });
  }
}

// A closed pipe or terminal must not end a run halfway through a step.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.finished : EXIT.cannotRun;
  else process.exitCode = (await import("./failure.ts")).reportFailure(error);
}
