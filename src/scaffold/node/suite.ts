import type { Suite } from "../stacks/stack.ts";
import type { Survey } from "../survey.ts";
import { RUNNERS, TEST_FILES } from "./runners.ts";
import { type Command, type Expansion, expandCommand, expandScript, merge, type Project } from "./scripts.ts";
import { targetedTests } from "./targeted.ts";
import { type Manager, readWorkspace } from "./workspace.ts";

// The first script of each list that a package has. `prepare` is how many libraries build.
const BUILD = ["build", "compile", "prepare"];
const CHECKS = [
  ["format:check", "check:format", "fmt:check", "prettier:check"],
  ["lint:check", "lint"],
  ["typecheck", "type-check", "check-types", "check:types", "types:check"],
];
const TEST = ["test", "test:ci", "test:run", "test:unit"];
const DOES_NOTHING = /^(echo\b[^;|]*|exit \d+|true|:)$/;

/** The gate and the targeted tests that package.json implies; none if it runs no test. */
export function nodeSuites(survey: Survey, manager: Manager): Suite[] {
  const project = { manager, ...readWorkspace(survey) };
  const scripted = expandFirst(project, TEST);
  const tests = doesWork(scripted) ? scripted : impliedTests(survey, project);
  if (!doesWork(tests)) return [];

  const build = expandFirst(project, BUILD);
  const checks = CHECKS.map((names) => expandFirst(project, names));
  const isRunByTests = ({ commands }: Expansion): boolean =>
    commands.every((one) => tests.commands.some((other) => one.owner === other.owner && one.written === other.written));
  // The build leads, since set-up may have left the base's output, and type checks read it.
  const gate = merge([...[build, ...checks].filter((step) => !isRunByTests(step)), tests]);
  return [
    {
      gate: gate.lines,
      targeted: targetedTests(survey, project, { tests, build, checks: merge(checks) }),
      notes: [...new Set(gate.commands.flatMap(note))],
    },
  ];
}

/** The root's script or, where it has none, each member's. */
function expandFirst(project: Project, names: string[]): Expansion {
  const found = [project.root, ...project.members].map((owner) =>
    names.map((name) => expandScript(project, owner, name)).find(doesWork),
  );
  return found[0] ?? merge(found.filter((expansion) => expansion !== undefined));
}

function doesWork({ commands }: Expansion): boolean {
  return commands.some(({ safe }) => safe && !DOES_NOTHING.test(safe));
}

function impliedTests(survey: Survey, project: Project): Expansion {
  const { root, manager } = project;
  const implied = RUNNERS.flatMap((runner) => runner.implied ?? []).find(({ by }) =>
    typeof by === "string" ? root.dependencies.has(by) : survey.shows(by),
  );
  const command = implied?.command ?? manager.builtInTests;
  return command && survey.shows(TEST_FILES) ? expandCommand(project, root, command) : merge([]);
}

function note({ written, safe }: Command): string[] {
  if (written === safe) return [];
  return safe
    ? [`The gate runs \`${safe}\` in place of \`${written}\`: it must end, and change no file.`]
    : [`The gate leaves out \`${written}\`: it needs the network, or is no check.`];
}
