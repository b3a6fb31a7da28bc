import { LoopError } from "../../config/errors.ts";
import { maskSecrets } from "../../firewall/redact.ts";
import { oneLine } from "../../firewall/text.ts";

const MAX_CHARACTERS = 4000;

/** What a person typed as a reason, as one line that is fit for state files and prompts. */
export function readFeedback(text: string | undefined, ifMissing: string): string {
  const line = oneLine(text ?? "", Number.POSITIVE_INFINITY);
  if (!line) throw new LoopError(ifMissing);
  if (line.length > MAX_CHARACTERS)
    throw new LoopError(`That has ${line.length} characters, and the limit is ${MAX_CHARACTERS}. Shorten it.`);
  return maskSecrets(line);
}
