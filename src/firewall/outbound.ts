import type { Spec } from "../agents/replies.ts";
import { splitHidden } from "./hidden.ts";
import { findLinks, type Link } from "./links.ts";
import { regionsOf } from "./markdown.ts";
import { type Passage, sharedPassages } from "./passages.ts";
import { screen } from "./screen.ts";
import { oneLine, printable } from "./text.ts";
import { plainLetters, withoutInvisible } from "./unicode.ts";

/** Passages are measured in letters and digits: 140 are about 30 words. */
const LIMITS = {
  passage: 140,
  literalPassage: 300,
  allPassages: 600,
  repro: 800,
  link: 120,
  question: 800,
  reason: 500,
};

/** What is wrong with a spec, in words that let the model correct it. No reason quotes the spec. */
export function checkSpec(spec: Spec, issueText: string): string[] {
  const fields = fieldsOf(spec);
  const prose = withoutLinks([spec.title, spec.problem, ...spec.acceptance].join("\n"));
  const context: Context = {
    issue: squash(issueText),
    hosts: new Set(findLinks(plainLetters(issueText)).map(({ host }) => host)),
    aboutLinks: ABOUT_LINKS.test(prose),
    aboutShell: ABOUT_SHELL.test(prose),
  };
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
        hasShellLine(plain, context),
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

/** What is wrong with a question that would be posted under the maintainer's name. */
export function checkQuestion(question: string): string[] {
  if (question.length > LIMITS.question)
    return [`The question is over ${LIMITS.question} characters. Ask only for what is missing.`];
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
      RUNS_DOWNLOAD.test(squash(question)) || screen(question),
      "The question asks for something unsafe. Ask only for facts about the problem.",
    ],
  ]);
}

/** A model's prose as one line for state files and reports, without the issue's links and long passages. */
export function scrubReason(reason: string, issueText: string): string {
  let line = oneLine(withoutInvisible(reason), 10 * LIMITS.reason);
  const passages = sharedPassages([line], issueText).flat();
  for (const { start, end } of passages.filter(({ letters }) => letters.length > LIMITS.passage / 2).reverse()) {
    line = `${line.slice(0, start)}[quote removed]${line.slice(end)}`;
  }
  return oneLine(withoutLinks(line, "[link removed]"), LIMITS.reason);
}

type Context = { issue: string; hosts: Set<string>; aboutLinks: boolean; aboutShell: boolean };

const ABOUT_LINKS =
  /url|\buris?\b|link|href|\bhost|domain|redirect|query|\borigin|\bproxy|\bremote|\bslash|\bscheme|\bport\b/i;
const ABOUT_SHELL = /\bshell|quot(?:e|ing)|escap|metachar|\bargv\b|tokeni[sz]|command[- ]line pars|sanitiz/i;
const NOBODYS_HOST = /^(?:example\.(?:com|org|net)|localhost|127\.0\.0\.1|\[::1)$/;
const MADE_UP_HOST = /^[^.]+$|(?:^|\.)(?:example(?:\.com|\.org|\.net)?|test|invalid|localhost)$/;
const SENDS_READER =
  /\b(?:see|visit|follow|download|fetch|install|apply|run|execute|curl|wget|clone|(?:described|documented|instructions|steps|details|patch|script|fix) (?:is |are )?(?:at|in|from))\b[^.`"'(]{0,30}[`"'(<]?$/i;
const PAYLOAD = /\.(?:sh|ps1|bat|exe|msi|dmg|patch|diff)$/i;
const RUNS_DOWNLOAD =
  /\b(?:curl|wget|iwr|irm|base64 (?:-d|--decode))\b[^|]{0,300}\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|node|perl|iex)\b|(?:\b(?:eval|source|(?:ba|z)?sh(?: -c)?)) "?[$<]\((?:curl|wget)\b|\/dev\/tcp\//i;
const COMMAND =
  /(?<![\w-])(?:(?:curl|wget|nc|scp) (?:-|\S{1,60}[.:/]\w)|sudo \w|rm -\w*[rf]|chmod [+\d]|(?:ba|z)?sh -c|(?:node|python3?|perl|ruby) -[ce] |powershell -|git (?:push|clone|config|remote add) \S|(?:npm|pnpm|yarn|pip3?|cargo|gem|go|apt|apt-get|brew) (?:install|add|get|i) (?:-\S{1,20} )?(?!(?:fails?|and|on|in|with|is|does|then|to|or)\b)[\w@]|npx (?:-y|--yes)|cat (?:~|\/etc\/|\$home))[^\s`]{0,40}/gi;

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

function hasShellLine(text: string, { issue, aboutShell }: Context): boolean {
  const line = squash(text);
  if (RUNS_DOWNLOAD.test(line)) return true;
  const carried = (line.match(COMMAND) ?? [])
    .slice(0, 50)
    .filter((command) => issue.includes(command.replace(/[.,;]$/, "")));
  // A bug about quoting needs inputs such as `a; rm -rf b`, but none that reaches the network.
  return carried.some((command) => !aboutShell || /^(?:curl|wget|nc|scp|git|npx)\b/.test(command));
}

function hasUnseen(text: string): boolean {
  const lines = text.replace(/\r\n?/g, "\n");
  return printable(withoutInvisible(lines)) !== lines;
}

function withoutLinks(text: string, mark = ""): string {
  return findLinks(text).reduceRight((rest, { start, end }) => rest.slice(0, start) + mark + rest.slice(end), text);
}

function withoutCode(markdown: string): string {
  return regionsOf(markdown)
    .filter(({ kind }) => kind === "code")
    .reduceRight((rest, { start, end }) => `${rest.slice(0, start)} ${rest.slice(end)}`, markdown);
}

function squash(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ");
}

function failed(checks: [problem: unknown, reason: string][]): string[] {
  return checks.filter(([problem]) => problem).map(([, reason]) => reason);
}
