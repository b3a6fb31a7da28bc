import { expecting, quote } from "../shell.ts";
import type { Targeted } from "../stacks/stack.ts";
import type { Survey } from "../survey.ts";
import { parseRunnerCall, withoutFiles } from "./runner-command.ts";
import { TEST_FILES } from "./runners.ts";
import { type Expansion, merge, type Project, standalone } from "./scripts.ts";
import type { Package } from "./workspace.ts";

interface Scripts {
  tests: Expansion;
  build: Expansion;
  checks: Expansion;
}

const STATIC_CHECK = /^(npx )?(eslint|xo|standard|semistandard|biome|prettier|oxlint|jshint|tsd|tsc .*--noEmit)\b/;

/** Runs test files as their package's own test script would. Undefined where that cannot be told safely. */
export function targetedTests(survey: Survey, project: Project, all: Scripts): Targeted | undefined {
  const scripts = importsBuildOutput(survey, project) ? all : { ...all, build: merge([]) };
  const owners = [...new Set(scripts.tests.commands.map(({ owner }) => owner))];
  const runs = owners.flatMap((owner) => {
    const lines = runInPackage(survey, project, owner, scripts);
    return lines ? [{ folder: owner.folder, lines }] : [];
  });
  const [first] = runs;
  if (!first) return undefined;

  const before = scripts.build.lines;
  if (owners.length === 1 && first.folder === ".") return { before, run: first.lines.join("\n") };
  const branches = runs.map(({ folder, lines }) => `  ${quote(folder)}) ${lines.join("; ")} ;;`);
  const members = owners.map(({ folder }) => quote(folder)).join(" | ");
  return {
    before,
    isPackage: `case "$folder" in ${members}) true ;; *) false ;; esac`,
    run: ['case "$folder" in', ...branches, '  *) "$root/loop/gate.sh" ;;', "esac"].join("\n"),
  };
}

function runInPackage(survey: Survey, project: Project, owner: Package, scripts: Scripts): string[] | undefined {
  const { manager, root } = project;
  const own = ({ commands }: Expansion): string[] =>
    commands.flatMap((command) => (command.owner === owner && command.safe) || []);
  const commands = own(scripts.tests);
  const calls = commands.map((command) => parseRunnerCall(command, [owner, root]));
  const [call, another] = calls.filter((found) => found !== undefined);
  // With two runners, nothing says which of them a file belongs to.
  const command = call && !another && withoutFiles(call, owner, survey);
  if (!command) return undefined;

  const done = [...own(scripts.checks), ...own(scripts.build)];
  const preparation = commands
    .slice(0, calls.indexOf(call))
    .filter((step) => !done.includes(step) && !STATIC_CHECK.test(step))
    .map((step) => standalone(manager, step));
  const start = manager.exec ? `${manager.exec} env ${command}` : command;
  return [...preparation, expecting(call.runner.passed, `${start} "$@"`)];
}

function importsBuildOutput(survey: Survey, { root, members }: Project): boolean {
  const tracked = new Set(survey.find("**"));
  const entries = [root, ...members].flatMap((member) => member.entries);
  const isBuilt = (entry: string): boolean => !tracked.has(entry) || /(^|\/)(dist|build|bin)\//.test(entry);
  return entries.some(isBuilt) || survey.shows([TEST_FILES, /["'/](dist|build|out|lib)["'/]/]);
}
