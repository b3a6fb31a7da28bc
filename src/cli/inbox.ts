import { EXIT, type ExitCode } from "../config/errors.ts";
import { oneLine, printable } from "../firewall/text.ts";
import { choose } from "../stages/decide/choose.ts";
import { type Card, describeItem } from "../stages/decide/describe.ts";
import { type Item, readInbox } from "../stages/decide/items.ts";
import { mark, readMarks } from "../state/inbox-marks.ts";
import type { Input } from "./commands.ts";
import { paint, print, printJson, table, tint } from "./print.ts";
import { openProject } from "./project.ts";

type Entry = Card & { id: string; deferred: boolean };

export async function inboxCommand({ args, all, json }: Input<{ all: boolean; json: boolean }>): Promise<ExitCode> {
  const project = await openProject();
  const inbox = await readInbox(project);
  const marks = readMarks(project.state);
  const isDeferred = ({ id, stamp }: Item): boolean => marks.deferred[id] === stamp;
  const isNamed = args.length > 0;
  const items = isNamed
    ? choose(inbox, args).map(({ item }) => item)
    : inbox.waiting.filter((item) => all || !isDeferred(item));
  const hidden = isNamed ? 0 : inbox.waiting.length - items.length;

  const entries: Entry[] = [];
  for (const item of items) {
    const card = await describeItem(project.state, item, isNamed);
    const details = Object.fromEntries(Object.entries(card.details).filter(([, text]) => text));
    entries.push({ id: item.id, ...card, reasons: card.reasons.filter(Boolean), details, deferred: isDeferred(item) });
  }
  mark(project.state, "shown", items);
  if (json) printJson({ items: entries, deferred: hidden });
  else print(...entries.flatMap(entryLines), closingLine(entries, hidden));
  return EXIT.finished;
}

function entryLines({
  id,
  kind,
  title,
  reasons,
  details,
  fingerprint,
  diff,
  approve,
  deny,
  deferred,
}: Entry): string[] {
  const typed = id.replace("#", "");
  const answers = [
    approve && [`maintainer-loop approve ${typed}${fingerprint ? ` ${fingerprint}` : ""}`, approve],
    deny && [`maintainer-loop deny ${typed} --reason "..."`, deny],
  ].flatMap((answer) => (answer ? [[answer[0] ?? "", paint.dim(`# ${answer[1]}`)]] : []));
  return [
    `${paint.bold(id)}  ${tint(kind)}  ${oneLine(title, 200)}${deferred ? paint.dim("  (deferred)") : ""}`,
    ...reasons.map((reason) => `  ${oneLine(reason, 2000)}`),
    ...Object.entries(details).flatMap(([heading, text]) => [`  ${heading}:`, ...quote(printable(text ?? ""))]),
    ...(diff ? [`  The diff, ${fingerprint}:`, ...quote(diff, colourDiff)] : []),
    ...table(answers, "  "),
    "",
  ];
}

/** The bar keeps outside text from passing for a line of ours. */
function quote(text: string, colour = (line: string): string => line): string[] {
  const lines = text.replace(/\n$/, "").split("\n");
  return [lines.map((line) => `  ${paint.dim("|")} ${colour(line)}`).join("\n")];
}

function colourDiff(line: string): string {
  if (line.startsWith("diff ")) return paint.bold(line);
  if (line.startsWith("+")) return paint.green(line);
  return line.startsWith("-") ? paint.red(line) : line;
}

function closingLine(entries: Entry[], hidden: number): string {
  const ids = entries.map((entry) => entry.id).join(", ");
  const listed = ids ? `Listed: ${ids}. To put one off: maintainer-loop defer <id>` : "Nothing waits for you.";
  return hidden > 0 ? `${listed}\n${hidden} deferred: maintainer-loop inbox --all` : listed;
}
