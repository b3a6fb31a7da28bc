import { failed } from "./failed.ts";
import { splitHidden } from "./hidden.ts";
import { findLinks } from "./links.ts";
import { regionsOf } from "./markdown.ts";
import { screen } from "./screen.ts";
import { runsDownload } from "./shell-lines.ts";
import { hasUnseen } from "./text.ts";
import { plainLetters } from "./unicode.ts";

const LONGEST_QUESTION = 800;

/** What is wrong with a question that would be posted under the maintainer's name. */
export function checkQuestion(question: string): string[] {
  if (question.length > LONGEST_QUESTION)
    return [`The question is over ${LONGEST_QUESTION} characters. Ask only for what is missing.`];
  const prose = withoutCode(question);
  return failed([
    [
      findLinks(plainLetters(question)).length > 0 || /\]\(|\]:|\w@[\w-]+\.[a-z]/i.test(prose),
      "The question has a link or an address. Leave it out.",
    ],
    [
      /(?<![a-z0-9])@\w/i.test(prose),
      "The question mentions someone. Leave that out, and put a package's name in backticks.",
    ],
    [
      hasUnseen(question) || splitHidden(question).hidden.length > 0 || /<[a-z!?/]|&#?\w+;/i.test(prose),
      "The question has markup or invisible characters. Write plain text, with code in backticks.",
    ],
    [
      /^[ \t]*\/[a-z-]+(?:\s|$)/im.test(question),
      "A line of the question reads as a command to a bot. Begin it with a word.",
    ],
    [
      runsDownload(question) || screen(question),
      "The question asks for something unsafe. Ask only for facts about the problem.",
    ],
  ]);
}

function withoutCode(markdown: string): string {
  return regionsOf(markdown)
    .filter(({ kind }) => kind === "code")
    .reduceRight((rest, { start, end }) => `${rest.slice(0, start)} ${rest.slice(end)}`, markdown);
}
