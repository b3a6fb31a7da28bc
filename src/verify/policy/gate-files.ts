import { posix } from "node:path";
import * as z from "zod";
import { parseJson } from "../../config/json.ts";
import type { PathRules } from "../paths.ts";

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string().catch("")) });

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/;
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|php|perl)$/;
const PREFIX = /^(?:\w+=.*|if|then|else|do|!|exec|time|env|cross-env|npx|uv|poetry|bundle|run|c8|nyc|-.*)$/;
const SETTINGS_FLAG = /^(?:--config(?:-file|uration)?|--rcfile|--require|--import|--loader|--test-reporter|-[cr])$/;
const PRODUCT = /^(?:src|lib|bin|app|cmd|dist|build|examples?)\/|^(?:index|main|cli|app|server)\.\w+$/;

/**
 * The scripts and settings that the gate runs on, from the texts of loop/gate.sh and loop/test.sh and the scripts of
 * package.json that they reach. Files that are only being checked, and the product itself, are not among them.
 */
export function gateFilesOf(scripts: string[], packageJson: string | undefined, rules: PathRules): string[] {
  const unreached = packageScripts(packageJson);
  const files = new Set<string>();
  const pending = [...scripts];
  for (const script of pending) {
    for (const words of commandsOf(script)) {
      for (const file of filesRunBy(words)) files.add(file);
      if (!words.some((word) => PACKAGE_MANAGER.test(word) || word === "--run")) continue;
      for (const [name, text] of unreached) {
        if (!words.some((word) => namesScript(word, name))) continue;
        pending.push(text);
        unreached.delete(name);
      }
    }
  }
  const isTool = (file: string): boolean => !PRODUCT.test(file) || /\.(?:ba)?sh$/.test(file);
  return [...files].filter((file) => isTool(file) && rules.roleOf(file) !== "test").sort();
}

/** The `scripts` of a package.json; none if it does not parse, since no package manager would run them. */
export function packageScripts(text = ""): Map<string, string> {
  return new Map(Object.entries(manifestSchema.safeParse(parseJson(text.trim())).data?.scripts ?? {}));
}

function namesScript(word: string, name: string): boolean {
  if (word.endsWith("*")) return word.length > 2 && name.startsWith(word.slice(0, word.indexOf("*")));
  return [word, `pre${word}`, `post${word}`].includes(name);
}

function commandsOf(script: string): string[][] {
  return script
    .replace(/\\\r?\n/g, " ")
    .replace(/(?:^|\s)#.*/gm, "\n")
    .replace(/\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)/g, "loop")
    .replace(/["']/g, "")
    .replace(/\$\{?\w+\}?\//g, "./")
    .split(/[\n;&|()`]/)
    .map((command) =>
      command
        .replace(/(?<=\s--[\w-]{1,40})=/g, " ")
        .split(/\s+/)
        .filter(Boolean),
    );
}

function filesRunBy(words: string[]): string[] {
  const settings = words.filter((_, at) => SETTINGS_FLAG.test(words[at - 1] ?? ""));
  const [program = "", ...rest] = words.filter((word) => !PREFIX.test(word) && !settings.includes(word));
  const onlyChecks = words.some((word) => /^(?:-m|-n|--test|--check|py_compile)$/.test(word));
  const script = INTERPRETER.test(posix.basename(program)) ? (onlyChecks ? "" : rest[0]) : program;
  const isSyntaxCheck = /^(?:node|ruby|perl)$/.test(program) && words.includes("-c");
  return [script ?? "", ...(isSyntaxCheck ? [] : settings)]
    .filter((word) => /^[\w.@-][\w./@-]*$/.test(word) && /\/\w|\.[a-z]/i.test(word))
    .map((word) => posix.normalize(word))
    .filter((path) => !path.startsWith("../"));
}
