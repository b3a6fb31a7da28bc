import { type Document, isMap, isNode, isScalar, isSeq, parseDocument, type YAMLSeq } from "yaml";
import type { IssueFile } from "./format.ts";

export interface ListEdit {
  key: "labels" | "comments";
  /** In lower case. */
  remove?: string[];
  add: unknown[];
}

/** Changes one list of the front matter. Only that key's lines are written again, so the rest stays as typed. */
export function editList(source: string, issue: IssueFile, edit: ListEdit): string {
  const [start, end] = spanOf(issue.yaml, edit.key);
  const lines = issue.yaml.slice(start, end);
  const document: Document = parseDocument(lines.trim() ? lines : `${edit.key}:`);
  const list = listIn(document, edit.key);
  list.items = list.items.filter((item) => !edit.remove?.includes(String(item).trim().toLowerCase()));
  list.items.push(...edit.add.map((item) => document.createNode(item)));
  const indent = /\n( *)- /.exec(lines)?.[1]?.length ?? 2;
  const style = { lineWidth: 0, flowCollectionPadding: false, indent: indent || 2, indentSeq: indent > 0 };
  return source.slice(0, issue.yamlStart + start) + document.toString(style) + source.slice(issue.yamlStart + end);
}

/** The whole lines that hold a key and its value; for a new key, the end. */
function spanOf(yaml: string, key: string): [number, number] {
  const { contents } = parseDocument(yaml);
  if (!isMap(contents) || contents.flow || contents.range[0] !== lineStart(yaml, contents.range[0])) {
    return [0, yaml.length];
  }
  const pair = contents.items.find((item) => String(item.key).toLowerCase() === key);
  if (!pair) return [yaml.length, yaml.length];
  return [pair.key.range[0], yaml.indexOf("\n", (pair.value ?? pair.key).range[1] - 1) + 1];
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

function listIn(document: Document, name: ListEdit["key"]): YAMLSeq {
  const keys = isMap(document.contents) ? document.contents.items.map((pair) => String(pair.key)) : [];
  const key = keys.find((written) => written.toLowerCase() === name) ?? name;
  const value = document.get(key, true);
  if (isSeq(value) && value.items.length > 0) return value;
  const typed = isScalar(value) && value.value !== null ? String(value.value).split(",") : [];
  const list = document.createNode(typed.map((word) => word.trim()).filter(Boolean), { flow: name === "labels" });
  if (isNode(value)) list.comment = value.comment;
  document.set(key, list);
  return list;
}
