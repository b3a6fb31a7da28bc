import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import * as z from "zod";
import { LoopError, messageOf } from "./errors.ts";
import { suggest } from "./suggest.ts";

/** Where the YAML text stands, for error messages. */
export interface Source {
  file: string;
  firstLine?: number;
}

const MAX_ALIASES = 100;
const MAX_DEPTH = 20;

/** Parses YAML that a person wrote. Letter case in keys and choices is forgiven; any fault names its file and line. */
export function parseYaml<Schema extends z.ZodType>(text: string, schema: Schema, source: Source): z.output<Schema> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
  const at = (offset: number): string =>
    `${source.file}:${lineCounter.linePos(offset).line + (source.firstLine ?? 1) - 1}`;
  const [syntax] = document.errors;
  if (syntax) throw new LoopError(`${at(syntax.pos[0])}: this is not valid YAML: ${syntax.message}.`);

  let value: unknown;
  try {
    value = respell(document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {}, schema, 0);
  } catch (error) {
    throw new LoopError(`${at(0)}: ${messageOf(error)}.`);
  }
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const faults = result.error.issues.flatMap((issue) => describe(issue, schema));
  throw new LoopError(faults.map(({ path, text }) => `${at(offsetOf(document, path))}: ${text}`).join("\n"));
}

/** Gives keys and choices the schema's spelling, and treats a key without a value as absent. */
function respell(value: unknown, schema: z.ZodType | undefined, depth: number): unknown {
  if (depth > MAX_DEPTH) throw new Error(`the YAML nests more than ${MAX_DEPTH} levels deep`);
  const inner = unwrap(schema);
  if (typeof value === "string" && inner instanceof z.ZodEnum) return spelling(value, inner.options.map(String));
  if (typeof value === "string" && inner instanceof z.ZodBoolean) return BOOLEANS.get(value.toLowerCase()) ?? value;
  if (Array.isArray(value)) return value.map((item) => respell(item, child(inner, 0), depth + 1));
  if (typeof value !== "object" || value === null) return value;
  const entries = new Map<string, unknown>();
  for (const [written, item] of Object.entries(value)) {
    const key = spelling(written, keysOf(inner));
    if (entries.has(key)) throw new Error(`"${key}" is set twice, in different letter case. Keep one`);
    if (item !== null) entries.set(key, respell(item, child(inner, key), depth + 1));
  }
  return Object.fromEntries(entries);
}

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

function spelling(word: string, valid: string[]): string {
  return valid.find((name) => name.toLowerCase() === word.trim().toLowerCase()) ?? word;
}

function unwrap(schema: z.ZodType | undefined): z.ZodType | undefined {
  if (schema instanceof z.ZodPipe)
    return unwrap((schema.in instanceof z.ZodTransform ? schema.out : schema.in) as z.ZodType);
  return schema && "innerType" in schema.def ? unwrap(schema.def.innerType as z.ZodType) : schema;
}

function child(schema: z.ZodType | undefined, key: PropertyKey): z.ZodType | undefined {
  if (schema instanceof z.ZodArray) return schema.element as z.ZodType;
  return schema instanceof z.ZodObject && Object.hasOwn(schema.shape, key) ? schema.shape[String(key)] : undefined;
}

function keysOf(schema: z.ZodType | undefined): string[] {
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

function describe(issue: z.core.$ZodIssue, root: z.ZodType): { path: PropertyKey[]; text: string }[] {
  const { path, input } = issue;
  if (issue.code === "unrecognized_keys") {
    const valid = keysOf(path.reduce((schema, key) => unwrap(child(schema, key)), unwrap(root)));
    return issue.keys.map((key) => ({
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
      ? node.items.find(({ key }) => isScalar(key) && String(key.value).toLowerCase() === String(step).toLowerCase())
      : undefined;
    node = pair ? pair.value : (node as { items?: unknown[] } | undefined)?.items?.[Number(step)];
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
