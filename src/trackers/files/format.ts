import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { parseYaml } from "../../config/yaml.ts";

const MAX_FRONT_MATTER = 1_000_000;

const text = z.union([z.string(), z.number(), z.boolean()], "Expected text; put it in quotes").transform(String);
const commaSeparated = (value: unknown): unknown => (typeof value === "string" ? value.split(",") : value);
const person = { author: text.optional(), maintainer: z.boolean().default(false) };

const frontMatter = z.object({
  title: text,
  ...person,
  labels: z.preprocess(commaSeparated, z.array(text)).default([]),
  state: z.enum(["open", "closed"]).default("open"),
  comments: z.array(z.object({ ...person, body: text })).default([]),
});

export interface IssueFile extends z.output<typeof frontMatter> {
  body: string;
  /** The front matter with its typed title blanked out, so that it is valid YAML, and where it starts in the file. */
  yaml: string;
  yamlStart: number;
}

/** Reads an issue's Markdown. `file` is its name in messages. */
export function parseIssueFile(source: string, file: string): IssueFile {
  const start = source.length - source.trimStart().length;
  const opening = /^---[ \t]*(?:ya?ml[ \t]*)?\n/i.exec(source.slice(start, start + 200));
  const firstLine = source.slice(0, start).split("\n").length + 1;
  if (!opening) {
    throw new LoopError(
      `${file}:${firstLine - 1}: an issue starts with YAML front matter. Begin with three lines: "---", "title: ..." and "---".`,
    );
  }
  const yamlStart = start + opening[0].length;
  const closing = /(?<=^|\n)(?:---|\.\.\.)[ \t]*(?=\n|$)/.exec(source.slice(yamlStart, yamlStart + MAX_FRONT_MATTER));
  if (!closing) {
    throw new LoopError(
      `${file}:${firstLine - 1}: the front matter does not end within ${MAX_FRONT_MATTER} characters. Close it with a line "---".`,
    );
  }
  // Text pasted from a web page has no-break spaces, which YAML does not count as spaces.
  const { yaml, title } = takeTypedTitle(source.slice(yamlStart, yamlStart + closing.index).replaceAll("\u00A0", " "));
  const fields = parseYaml(yaml, frontMatter, { file, firstLine });
  return {
    ...fields,
    title: (title ?? fields.title).trim(),
    labels: fields.labels.map((label) => label.trim().toLowerCase()).filter(Boolean),
    body: source
      .slice(yamlStart + closing.index + closing[0].length)
      .replace(/^\s*\n/, "")
      .trimEnd(),
    yaml,
    yamlStart,
  };
}

/** People type `title: [Bug] Crash: see #12`, which YAML would refuse or cut short. An unquoted title is literal. */
function takeTypedTitle(yaml: string): { yaml: string; title?: string } {
  const line = /^(title[ \t]*:[ \t]+)(\S[^\n]*)\n(?![ \t]+[^\s#])/im.exec(yaml);
  const [, key = "", value = ""] = line ?? [];
  const title = (value.split(" # ", 1)[0] ?? "").trimEnd();
  const isQuoted = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')[ \t]*(?:#.*)?$/.test(value);
  if (!line || isQuoted || /^(?:[|>][-+\d]{0,2}$|# )/.test(title)) return { yaml };
  const at = line.index + key.length;
  return { title, yaml: yaml.slice(0, at) + "x".repeat(title.length) + yaml.slice(at + title.length) };
}
