import { unquote, words } from "../shell.ts";
import type { Package } from "./workspace.ts";

const NETWORK =
  /(^|[\s|;&(])((npm\S*|pnpm|yarn|bun) (npm )?(audit|outdated|publish|install|ci|dlx)|aud|audit-ci|better-npm-audit|snyk|nsp|codecov|coveralls|curl|wget|ncu|npm-check-updates|markdown-link-check|linkinator|playwright install)($|[\s|;&)])/;
const NO_CHECK = /^(husky|simple-git-hooks|lefthook|lint-staged|patch-package|nodemon|git add)\b/;

/** For each kind of program, the flags that would rewrite files or never end, and what stands in for them. */
const REWRITES: [program: RegExp, flag: RegExp, replacement: string][] = [
  [/\b(prettier|oxfmt)\b/, / (--write|-w)(?= |$)/g, " --check"],
  [/^oxfmt\b(?!.* --check)/, /^oxfmt/, "oxfmt --check"],
  [/\bdprint\b/, / fmt(?= |$)/g, " check"],
  [/\bbiome\b/, / --(write|apply|apply-unsafe|unsafe)(?= |$)/g, ""],
  [/\b(jest|vitest|ava|react-scripts)\b/, / (-u|--update|--updateSnapshot|--update-snapshots|--ui)(?= |$)/g, ""],
  [/\b(tsc|mocha|ava|vitest|rollup)\b/, / -w(?= |$)/g, ""],
  [/\bvitest\b/, /(?<=vitest) (watch|dev)(?= |$)/g, " run"],
  [/./, / --(fix|watch|watchAll)(=true)?(?= |$)/g, ""],
];

/** One command of a package's script as a gate may run it, or undefined if a gate must leave it out. */
export function tame(command: string, packages: Package[]): string | undefined {
  if (NETWORK.test(command) || NO_CHECK.test(command) || downloadsItself(command, packages)) return undefined;
  return REWRITES.reduce(
    (text, [program, flag, replacement]) => (program.test(text) ? text.replace(flag, replacement) : text),
    command,
  );
}

const PACKAGE_OF = new Map([["tsc", "typescript"]]);

function downloadsItself(command: string, packages: Package[]): boolean {
  const [first, ...rest] = words(command);
  if (first !== "npx" && first !== "bunx") return false;
  const program = unquote(rest.find((word) => !word.startsWith("-")) ?? "");
  const name = PACKAGE_OF.get(program) ?? program;
  const provides = (dependency: string): boolean => dependency === name || dependency.split(/[@/]/).includes(name);
  return !packages.some(({ dependencies }) => [...dependencies.keys()].some(provides));
}
