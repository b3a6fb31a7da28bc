import { isDeepStrictEqual } from "node:util";
import { type Document, isCollection, isNode, isPair, parseDocument, type Scalar, stringify, type YAMLMap } from "yaml";

/** Changes YAML by splicing its text, so that comments and layout stay. */
export interface Editor {
  /** Adds a key to a map, below the key `after` or else the last. */
  add(map: YAMLMap, after: string | undefined, key: string, value: unknown): void;
  replace(node: Scalar, value: string, comment?: string): void;
  /** The new text; undefined unless it parses to exactly the old content plus these changes. */
  finish(): string | undefined;
}

export function editYaml(text: string, document: Document): Editor {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  const splices: { start: number; end: number; text: string; depth: number }[] = [];
  // Where several insertions meet, the innermost goes first.
  const insert = (at: number, inserted: string, depth = text.length): number =>
    splices.push({ start: at, end: at, text: inserted, depth });
  const lineEnd = (offset: number): number => {
    const last = text.slice(0, offset).trimEnd().length;
    return last + text.slice(last).search(/\r?\n|$/);
  };

  const add: Editor["add"] = (map, after, key, value) => {
    const parsed = map.items.filter((pair) => isNode(pair.key) && pair.key.range);
    const above = parsed.find((pair) => String(pair.key) === after) ?? parsed.at(-1);
    const [keyStart] = rangeOf(above?.key);
    if (map.flow) {
      const flow = stringify(value, { collectionStyle: "flow", lineWidth: 0 }).trim();
      insert(rangeOf(map)[0] + 1, ` ${key}: ${flow}${map.items.length > 0 ? "," : " "}`);
    } else {
      const indent = " ".repeat(
        text.slice(text.lastIndexOf("\n", keyStart) + 1, keyStart).replace("\uFEFF", "").length,
      );
      const lines = stringify({ [key]: value }, { indent: step, lineWidth: 0 })
        .trimEnd()
        .split("\n");
      const at = lineEnd(contentEnd(above));
      const gap = map === document.contents && text.startsWith(eol + eol, at) ? eol : "";
      insert(at, gap + lines.map((line) => eol + indent + line).join(""), indent.length);
    }
    map.set(key, value);
  };

  const replace: Editor["replace"] = (node, value, comment) => {
    const [start, end] = rangeOf(node);
    const old = String(node.value).trim();
    splices.push({ start, end, text: text.slice(start, end).replace(old, () => value), depth: 0 });
    if (comment) insert(lineEnd(end), ` # ${comment}`);
    node.value = String(node.value).replace(old, () => value);
  };

  const finish: Editor["finish"] = () => {
    let result = "";
    let done = 0;
    for (const splice of splices.sort((a, b) => a.start - b.start || b.depth - a.depth)) {
      result += text.slice(done, splice.start) + splice.text;
      done = splice.end;
    }
    result += text.slice(done);
    const check = parseDocument(result);
    return check.errors.length === 0 && isDeepStrictEqual(check.toJS(), document.toJS()) ? result : undefined;
  };
  return { add, replace, finish };
}

/** A block's own range may reach over the comments that follow it. Nodes that were added have no place yet. */
function contentEnd(node: unknown): number {
  if (isPair(node)) return Math.max(contentEnd(node.key), contentEnd(node.value));
  if (isCollection(node) && !node.flow)
    return node.items.reduce<number>((end, item) => Math.max(end, contentEnd(item)), 0);
  const [start, end] = rangeOf(node);
  return start === end ? 0 : end;
}

function rangeOf(node: unknown): [number, number] {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return [start, end];
}
