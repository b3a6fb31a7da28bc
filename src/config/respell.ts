import { isAlias, isMap, isNode, isScalar, isSeq, Scalar, type YAMLMap } from "yaml";
import * as z from "zod";

/** A fault at an offset of the YAML text. */
export class YamlFault extends Error {
  readonly offset: number;

  constructor(node: unknown, message: string) {
    super(message);
    this.offset = (isNode(node) && node.range?.[0]) || 0;
  }
}

export const MAX_ALIASES = 100;
const MAX_DEPTH = 20;
export const TOO_DEEP = `the YAML nests more than ${MAX_DEPTH} levels deep`;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** Gives a document's keys and values the schema's spelling and types, and treats a key without a value as absent. */
export function respell(root: unknown, rootSchema: z.ZodType): void {
  const anchors = new Set<string>();
  let aliases = 0;
  const visit = (node: unknown, schema: z.ZodType | undefined, depth: number): void => {
    if (depth > MAX_DEPTH) throw new YamlFault(node, TOO_DEEP);
    if (isAlias(node)) {
      if (++aliases > MAX_ALIASES) throw new YamlFault(node, `the YAML has more than ${MAX_ALIASES} aliases`);
      if (anchors.has(node.source)) return;
      throw new YamlFault(node, "a value that starts with * is an alias, and this one names nothing. Put it in quotes");
    }
    if (!isNode(node)) return;
    // An anchor counts only once its node has ended, so nothing can contain itself.
    if (node.anchor) anchors.delete(node.anchor);
    if (isScalar(node)) node.value = typed(node, unwrap(schema));
    if (isSeq(node)) for (const item of node.items) visit(item, child(schema, 0), depth + 1);
    if (isMap(node)) {
      respellKeys(node, keysOf(schema));
      for (const { key, value } of node.items) {
        visit(key, undefined, depth + 1);
        visit(value, child(schema, String(key)), depth + 1);
      }
    }
    if (node.anchor) anchors.add(node.anchor);
  };
  visit(root, rootSchema, 0);
}

export function child(schema: z.ZodType | undefined, key: PropertyKey): z.ZodType | undefined {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodArray) return inner.element as z.ZodType;
  return inner instanceof z.ZodObject && Object.hasOwn(inner.shape, key) ? inner.shape[String(key)] : undefined;
}

export function keysOf(schema: z.ZodType | undefined): string[] {
  const inner = unwrap(schema);
  return inner instanceof z.ZodObject ? Object.keys(inner.shape) : [];
}

function respellKeys(map: YAMLMap, valid: string[]): void {
  const seen = new Set<string>();
  for (const { key } of map.items) {
    if (!isScalar(key) || typeof key.value !== "string") continue;
    const name = spelling(key.value, valid);
    if (seen.has(name)) throw new YamlFault(key, `"${name}" is set twice. Keep one`);
    seen.add(name);
    key.value = name;
  }
  map.items = map.items.filter(({ value }) => (isScalar(value) ? value.value : value) !== null);
}

function typed(node: Scalar, schema: z.ZodType | undefined): unknown {
  const { value, source = "" } = node;
  if (value === null) return value;
  if (schema instanceof z.ZodEnum) return spelling(source, schema.options.map(String));
  if (schema instanceof z.ZodBoolean) return BOOLEANS.get(source.toLowerCase()) ?? value;
  if (schema instanceof z.ZodNumber) return /^\d+(?:\.\d+)?$/.test(source) ? Number(source) : value;
  if (schema instanceof z.ZodString && node.type === Scalar.PLAIN && /^[“„‘]/.test(source)) {
    throw new YamlFault(node, 'curly quotes would be part of the value. Use straight ones: "');
  }
  // YAML would turn a version such as 1.10 into 1.1.
  const choices = schema instanceof z.ZodUnion ? schema.options : [schema];
  return choices.some((choice) => choice instanceof z.ZodString) ? source : value;
}

function spelling(word: string, valid: string[]): string {
  return valid.find((name) => name.toLowerCase() === word.trim().toLowerCase()) ?? word;
}

function unwrap(schema: z.ZodType | undefined): z.ZodType | undefined {
  if (schema instanceof z.ZodPipe)
    return unwrap((schema.in instanceof z.ZodTransform ? schema.out : schema.in) as z.ZodType);
  return schema && "innerType" in schema.def ? unwrap(schema.def.innerType as z.ZodType) : schema;
}
