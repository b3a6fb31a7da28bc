import { LoopError } from "../config/errors.ts";
import { suggest } from "../config/suggest.ts";

/** The kinds of agent that need no more than their name. */
export const AGENT_CLIS = ["claude", "codex", "gemini", "opencode"] as const;

export function oneOf<Word extends string>(flag: string, value: string, valid: readonly Word[]): Word {
  const word = valid.find((name) => name === value.toLowerCase());
  if (!word) throw new LoopError(`${flag} cannot be "${value}". ${suggest(value, valid)}`);
  return word;
}
