import { suggest } from "../config/suggest.ts";

/** One `- Label: value` of a state file. `parse` gets no items where the field is absent, and throws advice. */
export interface Field<Value> {
  label: string;
  /** Text continues in indented `>` lines, and a list in indented bullets. */
  shape: "line" | "text" | "list";
  parse(items: string[]): Value;
  format(value: Value): string[];
}

export type Fields = Record<string, Field<unknown>>;
export type Values<Of extends Fields> = { [Key in keyof Of]: ReturnType<Of[Key]["parse"]> };

export function line(label: string): Field<string | undefined> {
  return { label, shape: "line", parse: ([value]) => value, format: (value) => (value ? [value] : []) };
}

export function text(label: string): Field<string> {
  return {
    label,
    shape: "text",
    parse: (lines) => lines.join("\n"),
    format: (value) => (value ? [value] : []),
  };
}

export function list(label: string): Field<string[]> {
  return { label, shape: "list", parse: (items) => items, format: (items) => items };
}

/** Ticking a box changes nothing: the runner decides what is met. */
export function checklist(label: string): Field<string[]> {
  const parse = (items: string[]): string[] => items.map((item) => item.replace(/^\[[ x]\]\s*/i, "")).filter(Boolean);
  return { label, shape: "list", parse, format: (items) => items.map((item) => `[ ] ${item}`) };
}

export function choice<const Word extends string>(label: string, words: readonly Word[]): Field<Word | undefined> {
  const parse = ([value]: string[]): Word | undefined => {
    if (value === undefined) return undefined;
    const word = words.find(
      (known) =>
        known ===
        value
          .replace(/[`*]/g, "")
          .toLowerCase()
          .replace(/[\s_]+/g, "-"),
    );
    if (!word) throw new Error(`is "${value}". ${suggest(value, words)}`);
    return word;
  };
  return { label, shape: "line", parse, format: (word) => (word ? [word] : []) };
}

export function flag(label: string): Field<boolean> {
  const words = choice(label, ["yes", "no", "true", "false"]);
  const parse = (items: string[]): boolean => ["yes", "true"].includes(words.parse(items) ?? "no");
  return { label, shape: "line", parse, format: (value) => (value ? ["yes"] : []) };
}

export function count(label: string): Field<number> {
  return { label, shape: "line", parse: ([value = "0"]) => wholeNumber(value), format: (n) => (n ? [String(n)] : []) };
}

export function issueNumber(label: string): Field<number | undefined> {
  const parse = ([value]: string[]): number | undefined => (value === undefined ? undefined : wholeNumber(value));
  return { label, shape: "line", parse, format: (number) => (number ? [`#${number}`] : []) };
}

/** Ids on one line, such as `T1, T2` or `#4, #7`. */
export function ids(label: string, pattern: RegExp, example: string): Field<string[]> {
  const parse = (items: string[]): string[] =>
    items
      .flatMap((item) => item.toUpperCase().split(/[\s,;`]+/))
      .filter((id) => !["", "NONE", "AND", "-"].includes(id))
      .map((id) => {
        if (!pattern.test(id)) throw new Error(`has "${id}". Expected ids such as ${example}.`);
        return id;
      });
  return { label, shape: "list", parse, format: (values) => (values.length > 0 ? [values.join(", ")] : []) };
}

export function commitId(label: string): Field<string | undefined> {
  const parse = ([written]: string[]): string | undefined => {
    const value = written?.replaceAll("`", "");
    if (value !== undefined && !/^[0-9a-f]{7,64}$/i.test(value))
      throw new Error(`is "${value}". Expected a commit id.`);
    return value?.toLowerCase();
  };
  return { ...line(label), parse };
}

export function required<Value>(field: Field<Value | undefined>, fallback?: Value): Field<Value> {
  const parse = (items: string[]): Value => {
    const value = field.parse(items) ?? fallback;
    if (value === undefined) throw new Error(`is missing. Add a line "- ${field.label}: …".`);
    return value;
  };
  return { ...field, parse };
}

function wholeNumber(value: string): number {
  if (!/^#?\d{1,15}$/.test(value)) throw new Error(`is "${value}". Expected a whole number.`);
  return Number(value.replace("#", ""));
}
