import { LoopError } from "../config/errors.ts";
import { count, type Fields, type Values } from "./fields.ts";
import { readFields } from "./section.ts";
import { findFieldLine, findInertLines, SectionError } from "./spans.ts";

export const FORMAT = 1;
const HEADING =
  /^ {0,3}#{1,6}\s+(?:\[[ x]?\]\s*)?\**(T\d+|#\d+|Milestone(?=\s*$))(?![\p{L}\d]|\.\d)\**\s*(?::|[.–—-](?!\S))?(.*)$/isu;

const NEEDS_HEADING =
  'this needs a heading with an id above it, such as "## T1: …" for a task or "## #42" for an issue';

export interface LedgerShape<Head extends Fields, Body extends Fields> {
  /** The opening text of a new file. */
  intro: string;
  head: Head;
  body: Body;
  /** The ids of its entries. Any other heading is a person's. */
  ids: RegExp;
}

export type Entry<Body extends Fields> = Values<Body> & { id: string; title: string };

export interface Content<Head extends Fields, Body extends Fields> {
  top: string;
  head: Values<Head> | undefined;
  /** A heading and the lines below it. One that is not an entry is a person's, and is only kept. */
  sections: Map<string, { text: string; entry?: Entry<Body> }>;
}

export function parseLedger<Head extends Fields, Body extends Fields>(
  text: string,
  path: string,
  shape: LedgerShape<Head, Body>,
): Content<Head, Body> {
  const lines = text.split("\n");
  let offset = 0;
  try {
    const inert = findInertLines(lines);
    const formatLine = lines.findIndex((line) => /^\W*format\W*:/i.test(line));
    const isHeading = (line: string, at: number): boolean =>
      !inert[at] && at > formatLine && (HEADING.test(line) || /^ {0,3}#{1,2}(?:\s|T\d|#\d)/i.test(line));
    const starts = lines.flatMap((line, at) => (isHeading(line, at) ? [at] : []));
    const top = lines.slice(0, starts[0]);
    checkFormat(readFields(top, { format: count("Format") }).format, formatLine);
    const head = readFields(top, shape.head);
    rejectStrayField(top, shape.body, NEEDS_HEADING);

    const sections: Content<Head, Body>["sections"] = new Map();
    for (const [index, start] of starts.entries()) {
      offset = start;
      const own = lines.slice(start, starts[index + 1]);
      const [, written, title = ""] = own[0]?.match(HEADING) ?? [];
      const spelled = written
        ?.toLowerCase()
        .replace(/^\w/, (first) => first.toUpperCase())
        .replace(/(?<=^.)0+(?=\d)/, "");
      const id = spelled?.match(shape.ids)?.[0];
      if (id && sections.has(id)) throw new SectionError(0, `${id} stands here a second time. Keep one.`);
      if (!id) rejectStrayField(own, shape.body, NEEDS_HEADING);
      if (!id) rejectStrayField(own, shape.head, "this belongs above the first heading, with the line Format");
      const entry = id ? { ...readFields(own, shape.body), id, title: title.trim() } : undefined;
      sections.set(id ?? `note at ${start}`, { text: own.join("\n"), entry });
    }
    return { top: top.join("\n"), head, sections };
  } catch (error) {
    if (error instanceof SectionError) throw new LoopError(`${path}:${offset + error.line + 1}: ${error.message}`);
    throw error;
  }
}

export function emptyContent<Head extends Fields, Body extends Fields>({
  intro,
}: LedgerShape<Head, Body>): Content<Head, Body> {
  return { top: `${intro}\n\n- Format: ${FORMAT}\n`, head: undefined, sections: new Map() };
}

export function serialize({ top, sections }: Content<Fields, Fields>): string {
  return [top, ...[...sections.values()].map(({ text }) => text)]
    .map((text) => `${text.replace(/(?<!\n)\n+$/, "")}\n`)
    .join("\n");
}

function checkFormat(format: number, line: number): void {
  if (format === 0)
    throw new SectionError(0, `the line "- Format: ${FORMAT}" is missing. Put it back, below the title.`);
  if (format > FORMAT)
    throw new SectionError(line, `format ${format} is newer than this release reads. Upgrade maintainer-loop.`);
}

/** A field under a mistyped heading would otherwise be taken for a note, and its value lost. */
function rejectStrayField(lines: string[], fields: Fields, advice: string): void {
  const at = findFieldLine(lines, Object.values(fields));
  if (at !== undefined) throw new SectionError(at, `${advice}. If it is a note, reword it.`);
}
