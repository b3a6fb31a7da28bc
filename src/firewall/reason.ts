import { withoutLinks } from "./links.ts";
import { sharedPassages } from "./passages.ts";
import { oneLine } from "./text.ts";
import { withoutInvisible } from "./unicode.ts";

const LONGEST_REASON = 500;
/** In letters and digits: about 15 words. */
const LONGEST_QUOTE = 70;

/** A model's prose as one line for state files and reports, without the issue's links and long passages. */
export function scrubReason(reason: string, issueText: string): string {
  let line = oneLine(withoutInvisible(reason), 10 * LONGEST_REASON);
  const passages = sharedPassages([line], issueText).flat();
  for (const { start, end } of passages.filter(({ letters }) => letters.length > LONGEST_QUOTE).reverse()) {
    line = `${line.slice(0, start)}[quote removed]${line.slice(end)}`;
  }
  return oneLine(withoutLinks(line, "[link removed]"), LONGEST_REASON);
}
