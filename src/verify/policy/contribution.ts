import { isAlias, parseDocument, visit } from "yaml";
import type { FileChange } from "../../git/change.ts";
import type { PathRules } from "../paths.ts";
import { packageScripts } from "./gate-files.ts";
import { hold, type Objection } from "./objection.ts";
import { foldPath } from "./protected-paths.ts";
import { isCode } from "./roles.ts";
import { addsInlineTests } from "./suite/test-file.ts";

export interface ContributionContext {
  rules: PathRules;
  /** The `uses:` values of the default branch, with or without their `@ref`. */
  knownActions: Iterable<string>;
}

const NPM_HOOK = /^(?:(?:pre|post)?(?:install|uninstall|prepare)|prepublish|dependencies)$/;
/** By file name: an added line that makes an install or a build run code. */
const INSTALL_CODE: [name: RegExp, line: RegExp][] = [
  [/^(?:setup\.py|build\.rs|binding\.gyp|extconf\.rb|\.pnpmfile\.\w+)$|\.pth$/, /\S/],
  [
    /^pyproject\.toml$/,
    /^\s*(?:\[(?:build-system|[\w.]{0,80}(?:scripts|entry-points|hooks))|build-backend|backend-path)/,
  ],
  [/^cargo\.toml$/, /^\s*(?:build\s*=|proc-macro\s*=|\[build-dependencies)/],
  [/^composer\.json$/, /"(?:pre|post)-(?:install|update|autoload|package)[\w-]{0,20}"/],
  [/\.gemspec$/, /\.extensions\b/],
];
const UNTESTED_LINES = 20;

/** The checks that a stranger's pull request gets on top of the policy. */
export function checkContribution(changes: FileChange[], context: ContributionContext): Objection[] {
  const known = new Set([...context.knownActions].map(actionName));
  return [
    ...changes.flatMap(checkInstallScripts),
    ...changes.filter(({ path }) => isWorkflow(path)).flatMap((change) => checkWorkflow(change, known)),
    ...checkTested(changes, context.rules),
  ];
}

/** Every `uses:` value of a workflow or an action. YAML is parsed, since a key can be spelled in many ways. */
export function actionsIn(workflow: string): string[] {
  const document = parseDocument(workflow, { uniqueKeys: false });
  const actions: string[] = [];
  const resolve = (node: unknown): string => String(isAlias(node) ? node.resolve(document) : node);
  visit(document, {
    Pair(_, { key, value }) {
      if (resolve(key) === "uses") actions.push(resolve(value).trim());
    },
  });
  return actions;
}

function checkInstallScripts(change: FileChange): Objection[] {
  const name = foldPath(change.path).split("/").at(-1) ?? "";
  const moved = change.status === "renamed";
  const advice = "Read it before you install or build this branch.";
  if (name === "package.json") {
    const before = packageScripts(moved ? "" : change.before);
    return [...packageScripts(change.after)]
      .filter(([script, text]) => NPM_HOOK.test(script) && before.get(script) !== text)
      .map(([script]) => hold("install-script", change.path, `adds or changes the ${script} script. ${advice}`));
  }
  const pattern = INSTALL_CODE.find(([file]) => file.test(name))?.[1];
  const lines = moved ? change.after.split("\n") : change.added.map(({ text }) => text);
  if (!pattern || !lines.some((line) => pattern.test(line))) return [];
  return [hold("install-script", change.path, `changes what runs at install time. ${advice}`)];
}

function checkWorkflow({ path, after, added }: FileChange, known: Set<string>): Objection[] {
  const fresh = new Set(
    actionsIn(after)
      .map(actionName)
      .filter((name) => !known.has(name) && !name.startsWith("./")),
  );
  const objections = [...fresh].map((name) => {
    const shown = /^[\w./:-]{1,100}$/.test(name) ? `the action ${name}` : "an action";
    return hold("new-action", path, `uses ${shown}, which the default branch does not. Check who publishes it.`);
  });
  const ignore = added.find(({ text }) => /zizmor:\s*ignore/i.test(text));
  if (!ignore) return objections;
  const rest = `gains a comment at line ${ignore.number} that hides findings from zizmor. Fix the finding instead.`;
  return [...objections, hold("silenced-scanner", path, rest)];
}

function checkTested(changes: FileChange[], rules: PathRules): Objection[] {
  const isTested = changes.some(
    (change) => (/test|fixture/.test(rules.roleOf(change.path)) && change.added.length > 0) || addsInlineTests(change),
  );
  const lines = changes
    .filter(({ path }) => rules.roleOf(path) === "source" && isCode(path) && !rules.protectedAs(path))
    .flatMap(({ added }) => added.filter(({ text }) => text.trim() !== "")).length;
  if (isTested || lines <= UNTESTED_LINES) return [];
  const text = `The change adds ${lines} lines of source code and no test. Add a test that fails without it.`;
  return [{ kind: "untested", effect: "hold", text }];
}

function isWorkflow(path: string): boolean {
  return /(?:^\.github\/.*|(?:^|\/)action)\.ya?ml$/s.test(foldPath(path));
}

function actionName(uses: string): string {
  return uses.replace(/@.*/s, "").toLowerCase();
}
