import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { LoopError } from "../../config/errors.ts";
import { packageFile } from "../../config/package-files.ts";
import { suggest } from "../../config/suggest.ts";
import { readText } from "../../config/text-file.ts";
import { parseYaml } from "../../config/yaml.ts";
import { maskSecrets } from "../../firewall/redact.ts";
import { oneLine, printable } from "../../firewall/text.ts";
import type { Work } from "../../state/spec-fields.ts";

const KINDS = ["bug", "feature", "chore"] as const;
const MAX_BYTES = 20_000;
const ACCEPTANCE = [
  "What the request asks for is done, and nothing else.",
  "If it changes how the product behaves, a test fails without the change and passes with it.",
];

const frontMatter = z.strictObject({
  title: z.string().optional(),
  kind: z.enum(KINDS).optional(),
  acceptance: z.array(z.string()).optional(),
});

/** What was typed after `add`. */
export interface Request {
  text: string;
  file?: string;
  recipe?: string;
  kind?: string;
}

/** The spec for a maintainer's own request. With a file or a recipe, the text is an addition to it. */
export function readRequest(root: string, { text, file, recipe, kind }: Request): Work {
  if (file !== undefined && recipe !== undefined) throw new LoopError("Give either --file or --recipe, not both.");
  if (Buffer.byteLength(text) > MAX_BYTES)
    throw new LoopError(`The request is longer than ${MAX_BYTES} bytes. Split it into several.`);
  const path = recipe === undefined ? file : findRecipe(root, recipe);
  const written = path === undefined ? { body: "" } : readRequestFile(path);
  const addition = text.trim() && written.body ? `The request: ${text.trim()}` : text.trim();
  const problem = clean([written.body, addition].filter(Boolean).join("\n\n"));
  if (!problem) {
    throw new LoopError(
      `Say what to do: add "<text>", add --file <path> or add --recipe <name>. ${listRecipes([...recipes(root).keys()])}`,
    );
  }
  return {
    title: oneLine(clean(written.title ?? "") || problem.replace(/^#+ |\n.*/gs, ""), 100),
    kind: kind === undefined ? (written.kind ?? "chore") : readKind(kind),
    trusted: true,
    problem,
    evidence: [],
    repro: "",
    acceptance: written.acceptance?.length ? written.acceptance.map(clean) : ACCEPTANCE,
  };
}

function readRequestFile(path: string): z.output<typeof frontMatter> & { body: string } {
  const text = readText(path, MAX_BYTES)?.trim();
  if (text === undefined) throw new LoopError(`There is no file ${path}.`);
  const [front = "", yaml = ""] = text.match(/^---[ \t]*\n(.*?)^---[ \t]*$/msy) ?? [];
  const fields = parseYaml(yaml, frontMatter, { file: path, firstLine: 2 });
  const body = text.slice(front.length).trim() || fields.title;
  if (!body) throw new LoopError(`${path} is empty. Write in it what is to be done.`);
  return { ...fields, body };
}

function findRecipe(root: string, name: string): string {
  const known = recipes(root);
  const path = known.get(recipeName(name));
  if (path) return path;
  const names = [...known.keys()];
  const guess = suggest(recipeName(name), names).replace(/^Use one of.*/, "");
  throw new LoopError(
    [`There is no recipe "${oneLine(name, 60)}".`, guess, listRecipes(names)].filter(Boolean).join(" "),
  );
}

/** Paths by name. The user's come last, and so win. */
function recipes(root: string): Map<string, string> {
  const folders = [packageFile("templates/recipes"), join(root, "loop/recipes")].filter(existsSync);
  return new Map(
    folders.flatMap((folder) =>
      readdirSync(folder)
        .filter((file) => /^[^.].*\.md$/i.test(file))
        .map((file) => [recipeName(file), join(folder, file)] as const),
    ),
  );
}

function recipeName(file: string): string {
  return file.trim().toLowerCase().replace(/\.md$/, "");
}

function listRecipes(names: string[]): string {
  return `The recipes are: ${names.toSorted().join(", ")}.`;
}

function readKind(word: string): Work["kind"] {
  const kind = KINDS.find((known) => known === word.trim().toLowerCase());
  if (!kind) throw new LoopError(`--kind is "${oneLine(word, 60)}". ${suggest(word, KINDS)}`);
  return kind;
}

function clean(text: string): string {
  return maskSecrets(printable(text)).trim();
}
