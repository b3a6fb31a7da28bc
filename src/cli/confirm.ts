import { LoopError } from "../config/errors.ts";

/** Asks for consent to `what`. Where nobody can be asked, only `--yes` gives it. */
export async function confirmed(what: string, message: string, json: boolean | undefined): Promise<boolean> {
  if (json || !process.stdin.isTTY || !process.stdout.isTTY) {
    throw new LoopError(`${what} needs your consent, and it cannot be asked here. To give it, add --yes.`);
  }
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message, initialValue: false })) === true;
}
