import { nodeSuites } from "../node/suite.ts";
import type { Manager } from "../node/workspace.ts";
import type { Clue } from "../survey.ts";
import type { Stack, Step } from "./stack.ts";

// The relative entry finds a workspace package's own programs after a `cd`.
const PATH = 'export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PATH"';
const NEEDS_INSTALL: Clue = ["package.json", /"(\w*[dD]ependencies|workspaces)"/];
const NPM_LOCK = "{package-lock,npm-shrinkwrap}.json";

const declares = (pattern: string): Clue => ["package.json", new RegExp(`"packageManager": *"${pattern}`)];

const node = (name: string, clues: Clue[], manager: Manager, setup: Step[], env = PATH): Stack => ({
  name,
  if: clues,
  env: [env],
  setup,
  suites: (survey) => nodeSuites(survey, manager),
});

const install = (command: string, lock: string, frozen: string): Step[] => [
  { run: `${command} ${frozen}`, if: [lock] },
  { run: command, unless: [lock] },
];

export const NODE: Stack[] = [
  node(
    "pnpm",
    [declares("pnpm@"), "pnpm-{lock,workspace}.yaml"],
    { run: "pnpm run", hooks: true },
    install("pnpm install", "pnpm-lock.yaml", "--frozen-lockfile"),
    // A lent node_modules is not where pnpm left it, which it would answer with an install.
    `${PATH} npm_config_verify_deps_before_run=false pnpm_config_verify_deps_before_run=false`,
  ),
  node(
    "Yarn",
    [declares("yarn@(?!1\\.)"), ".yarnrc.yml", ["yarn.lock", /^__metadata:/m]],
    { run: "yarn run", hooks: false, exec: "yarn exec" },
    install("yarn install", "yarn.lock", "--immutable"),
    // Plug'n'Play reads packages from the cache at run time, so the cache must be lent.
    "export YARN_ENABLE_GLOBAL_CACHE=false YARN_ENABLE_MIRROR=false",
  ),
  node(
    "Yarn classic",
    [declares("yarn@"), "yarn.lock"],
    { run: "yarn run", hooks: true },
    install("yarn install", "yarn.lock", "--frozen-lockfile"),
  ),
  node(
    "Bun",
    [declares("bun@"), "bun.lock{,b}"],
    { run: "bun run", hooks: true, builtInTests: "bun test" },
    install("bun install", "bun.lock{,b}", "--frozen-lockfile"),
  ),
  node("npm", ["package.json"], { run: "npm run", hooks: true }, [
    { run: "npm ci --no-audit --no-fund", if: [NPM_LOCK] },
    { run: "npm install --no-package-lock --no-audit --no-fund", if: [NEEDS_INSTALL], unless: [NPM_LOCK] },
  ]),
];
