import { posix } from "node:path";
import { unquote, words } from "../shell.ts";
import type { Survey } from "../survey.ts";
import { RUNNERS, type Runner, TEST_FILES } from "./runners.ts";
import type { Package } from "./workspace.ts";

export interface RunnerCall {
  runner: Runner;
  /** Variables that the script sets for it. */
  env: string[];
  program: string;
  args: string[];
}

const ASSIGNMENT = /^\w+=/;
const WRAPPER = /^(npx|bunx|cross-env|env|nyc|c8)$/;
const TAKES_VALUE =
  /^(-[rctRj]|--(require|import|(experimental-)?loader|config|conditions|timeout|test-timeout|test-concurrency|env|env-file|environment|ui|extension|file|project|pool|maxWorkers|jobs|slow|retries|ignore|exclude|reporters?|test-reporter(-destination)?|spec))$/;
const TAKES_NONE =
  /^(-b|--((no|allow|disable)-.*|experimental-.*|test|run|recursive|exit|bail|check-leaks|coverage|verbose|silent|ci|runInBand|forceExit|parallel|serial|colors?|enable-source-maps|expose-gc|passWithNoTests|100))$/;
const REPLACED = /^(-R|--(reporters?|test-reporter|spec|recursive|run$|100|passWithNoTests|.*coverage))/;

/** Finds the test runner behind variables, `npx` and coverage wrappers. */
export function parseRunnerCall(command: string, owners: Package[]): RunnerCall | undefined {
  const all = words(command.replace(/^(pnpm|yarn)( exec)? (?=vitest|jest|mocha|ava)/, ""));
  const piped = all.indexOf("|");
  const own = piped < 0 ? all : all.slice(0, piped);
  const first = own.findIndex((word) => !ASSIGNMENT.test(word));
  const starts = WRAPPER.test(own[first] ?? "") ? [...own.keys()].slice(first) : [first];
  for (const start of starts) {
    const text = own
      .slice(start)
      .join(" ")
      .replace(/^(\.\/)?node_modules\/\.bin\//, "");
    const runner = RUNNERS.find(({ program, version }) => program.test(text) && (!version || uses(owners, ...version)));
    const program = runner && text.match(runner.program)?.[0];
    if (!program) continue;
    const env = own.slice(0, start).filter((word) => ASSIGNMENT.test(word));
    return { runner, env, program, args: words(text.slice(program.length)) };
  }
  return undefined;
}

/** The same call without its own list of files, or undefined where the files in git may not be what it runs. */
export function withoutFiles(call: RunnerCall, owner: Package, survey: Survey): string | undefined {
  const { runner, env, program, args } = call;
  if (args.some((word) => /[;&|<>`]|\$\(/.test(word) && word === unquote(word))) return undefined;
  const inPackage = (glob: string): boolean => survey.shows(posix.join(owner.folder, glob));
  const kept: string[] = [];
  for (const [index, word] of args.entries()) {
    const previous = args[index - 1] ?? "";
    if (word.startsWith("-") || TAKES_VALUE.test(previous)) {
      if (!REPLACED.test(word.startsWith("-") ? word : previous)) kept.push(word);
      continue;
    }
    const mayBeValue = /^-[^=]*$/.test(previous) && !TAKES_NONE.test(previous);
    const [top = ""] = posix.normalize(unquote(word)).split("/");
    if (mayBeValue || !top || !(inPackage(top) || inPackage(`${top}/**`))) return undefined;
  }
  const command = [...env, program, ...kept, runner.flags].filter(Boolean).join(" ");
  const hasTypeScript = survey
    .find(posix.join(owner.folder, TEST_FILES))
    .some((file) => /(?<!\.d)\.[cm]?tsx?$/.test(file));
  const hasLoader = runner.compiles || /tsx|ts-node|ts-mocha|swc|babel|esbuild|-types/.test(command);
  const namesSources = args.some((word) => /\.[cm]?ts["']?$/.test(word));
  return hasTypeScript && !hasLoader && !namesSources ? undefined : command;
}

function uses(owners: Package[], dependency: string, range: RegExp): boolean {
  return owners.some(({ dependencies }) => range.test(dependencies.get(dependency) ?? ""));
}
