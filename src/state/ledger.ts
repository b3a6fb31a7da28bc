import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { LoopError } from "../config/errors.ts";
import { readText, writeText } from "../config/text-file.ts";
import type { Fields, Values } from "./fields.ts";
import { type Content, type Entry, emptyContent, type LedgerShape, parseLedger, serialize } from "./ledger-text.ts";
import { withLock } from "./lock.ts";
import { flatten, readFields, writeFields } from "./section.ts";
import { SectionError } from "./spans.ts";

/** A markdown file of entries that the runner and people both edit. Every read sees the file as it is now. */
export class Ledger<Head extends Fields, Body extends Fields> {
  readonly path: string;
  readonly #shape: LedgerShape<Head, Body>;
  #cached: { stamp: string; text: string | undefined; content: Content<Head, Body> } | undefined;
  #changing = false;

  constructor(path: string, shape: LedgerShape<Head, Body>) {
    this.path = path;
    this.#shape = shape;
  }

  /** Undefined while the file does not exist. */
  head(): Values<Head> | undefined {
    return this.#load().head;
  }

  all(): Entry<Body>[] {
    return [...this.#load().sections.values()].flatMap(({ entry }) => entry ?? []);
  }

  get(id: string): Entry<Body> | undefined {
    return this.#load().sections.get(id)?.entry;
  }

  setHead(values: Partial<Values<Head>>): void {
    this.change(() => {
      const content = this.#load();
      const lines = writeFields(content.top.split("\n"), this.#shape.head, values);
      content.head = readFields(lines, this.#shape.head);
      content.top = lines.join("\n");
    });
  }

  /** Creates the entry, or changes the given fields of it. */
  put(id: string, values: Partial<Entry<Body>>): void {
    this.change(() => {
      const { sections } = this.#load();
      const old = sections.get(id);
      const lines = writeFields(old?.text.split("\n") ?? [`## ${id}`, ""], this.#shape.body, values);
      const title = flatten(values.title ?? old?.entry?.title ?? "");
      if (title !== old?.entry?.title) lines[0] = `## ${id}${title && ": "}${title}`;
      sections.set(id, { text: lines.join("\n"), entry: { ...readFields(lines, this.#shape.body), id, title } });
    });
  }

  /** Like `put`, but an entry that a person has deleted stays deleted. */
  update(id: string, values: Partial<Entry<Body>>): void {
    this.change(() => this.get(id) && this.put(id, values));
  }

  remove(id: string): void {
    this.change(() => this.#load().sections.delete(id));
  }

  /** Makes several reads and changes one atomic write, with other processes locked out. */
  change<Result>(edit: () => Result): Result {
    if (this.#changing) return edit();
    return withLock(join(dirname(this.path), "state.lock"), () => {
      // A time stamp can be too coarse to show an edit, and this write would then undo it.
      const content = this.#read();
      const before = serialize(content);
      this.#changing = true;
      try {
        const result = edit();
        const after = serialize(content);
        if (after !== before) {
          content.head ??= readFields(content.top.split("\n"), this.#shape.head);
          writeText(this.path, after);
          this.#cached = { stamp: this.#stamp(), text: after, content };
        }
        return result;
      } catch (error) {
        this.#cached = undefined;
        throw error instanceof SectionError ? new LoopError(`${this.path}: ${error.message}`) : error;
      } finally {
        this.#changing = false;
      }
    });
  }

  #stamp(): string {
    const stats = statSync(this.path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.mtimeNs} ${stats.size}` : "";
  }

  #load(): Content<Head, Body> {
    const isFresh = this.#changing || this.#cached?.stamp === this.#stamp();
    return (isFresh && this.#cached?.content) || this.#read();
  }

  #read(): Content<Head, Body> {
    const [stamp, text] = [this.#stamp(), readText(this.path)];
    const known = this.#cached?.text === text ? this.#cached?.content : undefined;
    const content =
      known ?? (text === undefined ? emptyContent(this.#shape) : parseLedger(text, this.path, this.#shape));
    this.#cached = { stamp, text, content };
    return content;
  }
}
