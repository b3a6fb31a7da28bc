import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { LoopError, messageOf } from "./errors.ts";
import { child, keysOf, MAX_ALIASES, respell, TOO_DEEP, YamlFault } from "./respell.ts";
import { suggest } from "./suggest.ts";

/** Where the YAML text stands, for error messages. */
export interface Source {
  file: string;
  firstLine?: number;
}

const FAULTS_SHOWN = 10;

/** Parses YAML that a person wrote. Letter case in keys and choices is forgiven; any fault names its file and line. */
export function parseYaml<Schema extends z.ZodType>(text: string, schema: Schema, source: Source): z.output<Schema> {
  const lineCounter = new LineCounter();
  // The library's own check for repeated keys is quadratic.
  const options = { lineCounter, prettyErrors: false, merge: true, logLevel: "error", uniqueKeys: false } as const;
  const document = parseDocument(text, options);
  const at = (offset: number): string =>
    `${source.file}:${lineCounter.linePos(offset).line + (source.firstLine ?? 1) - 1}`;
  // An unknown tag is only a warning to the library, which drops it: `!keep src` would be read as `src`.
  const [syntax] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (syntax) {
    const fault = syntax.code === "RESOURCE_EXHAUSTION" ? TOO_DEEP : `this is not valid YAML: ${syntax.message}`;
    throw new LoopError(`${at(syntax.pos[0])}: ${fault}.`);
  }

  let value: unknown;
  try {
    respell(document.contents, schema);
    value = document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {};
  } catch (error) {
    throw new LoopError(`${at(error instanceof YamlFault ? error.offset : 0)}: ${messageOf(error)}.`);
  }
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, FAULTS_SHOWN).flatMap((issue) => describe(issue, schema));
  throw new LoopError(faults.map(({ path, text }) => `${at(offsetOf(document, path))}: ${text}`).join("\n"));
}

function describe(issue: z.core.$ZodIssue, root: z.ZodType): { path: PropertyKey[]; text: string }[] {
  const { path, input } = issue;
  if (issue.code === "unrecognized_keys") {
    const valid = keysOf(path.reduce(child, root));
    return issue.keys.slice(0, FAULTS_SHOWN).map((key) => ({
      path: [...path, key],
      text: `unknown key "${[...path, key].join(".")}". ${suggest(key, valid)}`,
    }));
  }
  const name = path.join(".") || "the text";
  if (input === undefined && issue.code !== "custom") return [{ path, text: `${name} is missing. Add it.` }];
  const found =
    issue.code === "custom" && typeof input === "object" ? "" : ` is ${JSON.stringify(input)?.slice(0, 80)}`;
  const advice =
    issue.code === "invalid_value" ? suggest(String(input), issue.values.map(String)) : `${issue.message}.`;
  return [{ path, text: `${name}${found}: ${advice}` }];
}

/** The offset of the deepest part of `path` that the text has. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
      : undefined;
    node = pair ? pair.value : (node as { items?: unknown[] } | undefined)?.items?.[Number(step)];
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
