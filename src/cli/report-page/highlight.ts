import { createContext, Script } from "node:vm";
import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import markdown from "highlight.js/lib/languages/markdown";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import swift from "highlight.js/lib/languages/swift";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { Html, html } from "./html.ts";

const LANGUAGES = {
  bash,
  c,
  cpp,
  csharp,
  go,
  ini,
  java,
  javascript,
  json,
  kotlin,
  markdown,
  php,
  python,
  ruby,
  rust,
  swift,
  typescript,
  xml,
  yaml,
};
for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language);

export type Highlighter = (path: string, lines: string[]) => Html[];

const HUNK_MS = 1000;
const PAGE_MS = 4000;
const MAX_DEPTH = 12;

/** Colours lines by their file's extension. Grammars can be very slow on crafted text, so they run against a clock. */
export function createHighlighter(): Highlighter {
  const context = createContext({});
  const call = new Script("work()");
  let left = PAGE_MS;
  return (path, lines) => {
    const plain = (): Html[] => lines.map((line) => html`${line}`);
    const language = path.slice(path.lastIndexOf(".") + 1);
    if (left <= 0 || lines.length === 0 || !hljs.getLanguage(language)) return plain();
    const started = Date.now();
    context.work = (): string => hljs.highlight(lines.join("\n"), { language, ignoreIllegals: true }).value;
    try {
      return splitLines(call.runInContext(context, { timeout: HUNK_MS }));
    } catch {
      return plain();
    } finally {
      left -= Date.now() - started;
    }
  };
}

/** A comment or a string can span lines, so its tags are closed at each line's end and opened again. */
function splitLines(markup: string): Html[] {
  const open: string[] = [];
  return markup.split("\n").map((line) => {
    const start = open.join("");
    for (const [tag] of line.matchAll(/<\/?span[^>]*>/g)) {
      if (tag === "</span>") open.pop();
      else open.push(tag);
    }
    if (open.length > MAX_DEPTH) throw new RangeError("Nested too deeply to colour.");
    return new Html(start + line + "</span>".repeat(open.length));
  });
}
