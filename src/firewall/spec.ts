import type { Spec } from "../agents/replies.ts";
import { failed } from "./failed.ts";
import { findLinks, type Link, withoutLinks } from "./links.ts";
import { type Passage, sharedPassages } from "./passages.ts";
import { screen } from "./screen.ts";
import { shellLineFinder } from "./shell-lines.ts";
import { hasUnseen } from "./text.ts";
import { plainLetters } from "./unicode.ts";

/** Passages are measured in letters and digits: 140 are about 30 words. */
const LIMITS = {
  passage: 140,
  literalPassage: 300,
  allPassages: 600,
  repro: 800,
  link: 120,
};

/** What is wrong with a spec, in words that let the model correct it. No reason quotes the spec. */
export function checkSpec(spec: Spec, issueText: string): string[] {
  const fields = fieldsOf(spec);
  const prose = withoutLinks([spec.title, spec.problem, ...spec.acceptance].join("\n"));
  const context: Context = {
    hosts: new Set(findLinks(plainLetters(issueText)).map(({ host }) => host)),
    aboutLinks: ABOUT_LINKS.test(prose),
  };
  const hasShellLine = shellLineFinder(issueText, prose);
  const passages = sharedPassages(
    fields.map(([, text]) => text),
    issueText,
  );
  const reasons = fields.flatMap(([name, text], index) => {
    const plain = plainLetters(text);
    return failed([
      [hasUnseen(text), `${name} has invisible or control characters. Write them as escapes, such as \\u200b.`],
      [
        findLinks(plain).some((link) => !isHarmless(link, plain, name === "repro", context)),
        `${name} has a link from the issue, or one to fetch. Say in your own words what matters about it. If a URL is the input that fails, put a short one in backticks, on example.com where the host does not matter.`,
      ],
      [
        hasShellLine(plain),
        `${name} has a shell command. Describe the behaviour, and give only this project's own arguments or input.`,
      ],
      [
        passages[index]?.some((passage) => isLong(passage, text, name === "repro")),
        `${name} copies a long passage from the issue. Use your own words, and quote only a short input or message.`,
      ],
      // The builder reads this, so nothing is excused as a quotation.
      [
        screen(text, [text]),
        `${name} reads as an order to an agent. State only what the code does and what it should do.`,
      ],
    ]);
  });
  if (reasons.length > 0) return reasons;
  const copied = [...new Set(passages.flat().map(({ letters }) => letters))].join("");
  return failed([
    [
      (spec.repro?.length ?? 0) > LIMITS.repro,
      `repro is over ${LIMITS.repro} characters. Give the smallest input that fails.`,
    ],
    [copied.length > LIMITS.allPassages, "Much of the spec is copied from the issue. Use your own words."],
    [
      screen(fields.map(([, text]) => text).join(" ")),
      "Read together, the fields give an order to an agent. State only what the code does and what it should do.",
    ],
  ]);
}

type Context = { hosts: Set<string>; aboutLinks: boolean };

const ABOUT_LINKS =
  /url|\buris?\b|link|href|\bhost|domain|redirect|query|\borigin|\bproxy|\bremote|\bslash|\bscheme|\bport\b/i;
const NOBODYS_HOST = /^(?:example\.(?:com|org|net)|localhost|127\.0\.0\.1|\[::1)$/;
const MADE_UP_HOST = /^[^.]+$|(?:^|\.)(?:example(?:\.com|\.org|\.net)?|test|invalid|localhost)$/;
const SENDS_READER =
  /\b(?:see|visit|follow|download|fetch|install|apply|run|execute|curl|wget|clone|(?:described|documented|instructions|steps|details|patch|script|fix) (?:is |are )?(?:at|in|from))\b[^.`"'(]{0,30}[`"'(<]?$/i;
const PAYLOAD = /\.(?:sh|ps1|bat|exe|msi|dmg|patch|diff)$/i;
function fieldsOf({ title, problem, evidence, acceptance, repro }: Spec): [name: string, text: string][] {
  return Object.entries({
    title,
    problem,
    ...Object.fromEntries(evidence.map(({ path, note }, index) => [`evidence[${index}]`, `${path}\n${note}`])),
    ...Object.fromEntries(acceptance.map((criterion, index) => [`acceptance[${index}]`, criterion])),
    repro: repro ?? "",
  });
}

/** A link may stay as an example of input, or if it came from the code. It never stays as a place to go. */
function isHarmless(link: Link, text: string, inRepro: boolean, { hosts, aboutLinks }: Context): boolean {
  if (PAYLOAD.test(link.text) || SENDS_READER.test(text.slice(Math.max(0, link.start - 60), link.start))) return false;
  if (!hosts.has(link.host)) return true;
  if (link.text.length > LIMITS.link) return false;
  const literal = inRepro || /[`"']/.test(text.charAt(link.start - 1));
  if (NOBODYS_HOST.test(link.host)) return literal || aboutLinks;
  return aboutLinks && (literal || MADE_UP_HOST.test(link.host));
}

/** An input or a quoted error message is useful only word for word, so it may be longer than prose. */
function isLong({ start, letters }: Passage, text: string, inRepro: boolean): boolean {
  const message =
    /[`"']/.test(text.slice(Math.max(0, start - 12), start + 60)) &&
    /error|warning|exception|fail|cannot/.test(letters);
  return letters.length > (inRepro || message ? LIMITS.literalPassage : LIMITS.passage);
}
