import { LoopError } from "../config/errors.ts";

/** Asks for consent to `what`. Where nobody can be asked, only `--yes` gives it. */
export async function confirmed(what: string, message: string, json: boolean | undefined): Promise<boolean> {
  if (json || !process.stdin.isTTY || !process.stdout.isTTY) {
    throw new LoopError(`${what} needs your consent, and it cannot be asked here. To give it, add --yes.`);
  }
  return (await askYesOrNo(message)) === true;
}

/** Undefined if the person cancels. */
export async function askYesOrNo(message: string): Promise<boolean | undefined> {
  const { confirm, isCancel, updateSettings } = await import("@clack/prompts");
  // Left alone, Ctrl-D closes the input and the question never ends.
  updateSettings({ aliases: { "\x04": "cancel" } });
  const answer = await confirm({ message, initialValue: false });
  return isCancel(answer) ? undefined : answer;
}
