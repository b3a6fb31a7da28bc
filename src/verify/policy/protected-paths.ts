/**
 * Names are separated by white space, in lower case. `*` stands for any characters within a name, a trailing slash for
 * a folder with all that it holds, and a leading slash for the root. The others apply at any depth. The first kind wins.
 */
const PROTECTED = {
  "the loop's settings": "/loop/ /.loop/",
  "installed dependencies": `node_modules/ bower_components/ vendor/ .yarn/ .pnp.* .venv/ /venv/ site-packages/
    __pypackages__/ __pycache__/ .bundle/`,
  "agent configuration": `.claude/ .claude.json .claude-plugin/ .codex/ .gemini/ .opencode/ .agents/ .cursor/ .windsurf/
    .continue/ .roo/ .kiro/ .clinerules/ .cursorrules .windsurfrules .aider* .mcp.json claude.md claude.local.md
    agents.md agent.md agents.override.md gemini.md copilot-instructions.md opencode.json opencode.jsonc .geminiignore
    .cursorignore .ignore .rgignore`,
  "git configuration": `.git/ git~1/ .gitignore .gitattributes .gitmodules .gitconfig .lfsconfig .husky/ .huskyrc*
    .githooks/ .git-hooks/ /githooks/ .pre-commit-*.yaml lefthook*.yml lefthook*.yaml lefthook.toml .lefthook*
    .lintstagedrc* lint-staged.config.* .simple-git-hooks* .overcommit.yml commitlint.config.* .commitlintrc*`,
  CI: `.github/ .gitlab/ .gitea/ .forgejo/ .circleci/ .buildkite/ .woodpecker/ .teamcity/ .ci/ /ci/ .gitlab-ci.yml
    .travis.yml .drone.yml .cirrus.yml .woodpecker.yml appveyor.yml .appveyor.yml azure-pipelines*.yml jenkinsfile*
    bitbucket-pipelines.yml cloudbuild.yaml codeowners action.yml action.yaml codecov.yml .codecov.yml renovate.json*
    .renovaterc* zizmor.yml .gitleaks* .secretlint*`,
  release: `.releaserc* release.config.* .release-it* .release-please* release-please-config.json .goreleaser*
    .changeset/config.json .npmignore manifest.in .pypirc .bumpversion* release.toml lerna.json /release.sh /publish.sh
    /scripts/release* /scripts/publish* /scripts/deploy* /script/release* .readthedocs.y* netlify.toml vercel.json`,
  "manifest or lockfile": `package.json package.json5 package.yaml package-lock.json npm-shrinkwrap.json yarn.lock
    pnpm-lock.yaml pnpm-workspace.yaml .pnpmfile.* .npmrc .pnpmrc .yarnrc* bun.lock bun.lockb bunfig.toml deno.json
    deno.jsonc deno.lock jsr.json bower.json /patches/*.patch pyproject.toml setup.py setup.cfg *requirements*.txt
    requirements*.in requirements/*.txt requirements/*.in constraints*.txt pipfile pipfile.lock poetry.lock poetry.toml
    uv.lock uv.toml pdm.lock pylock*.toml pixi.toml pixi.lock pip.conf environment.yml environment.yaml go.mod go.sum
    go.work go.work.sum cargo.toml cargo.lock pom.xml *.gradle *.gradle.kts gradle.properties *.lockfile
    *.versions.toml build.sbt gemfile gemfile.lock gems.rb gems.locked *.gemspec *.gemfile composer.json composer.lock
    mix.exs mix.lock pubspec.yaml pubspec.lock package.swift package.resolved *.csproj nuget.config flake.nix
    flake.lock`,
  "test, lint or build settings": `jest.config.* jest.setup.* vitest.config.* vitest.*.config.* vitest.workspace.*
    vitest.setup.* vite.config.* .mocharc* mocha.opts ava.config.* .taprc karma.conf.* playwright.config.*
    cypress.config.* jasmine.json jasmine.mjs .nycrc* nyc.config.* .c8rc* node.config.json .eslintrc* .eslintignore
    eslint.config.* eslint-suppressions.json biome.json biome.jsonc .oxlintrc* .prettierrc* .prettierignore
    prettier.config.* .stylelintrc* stylelint.config.* .xo-config* xo.config.* .jshintrc .jshintignore tslint.json
    .markdownlint* knip.json .editorconfig tsconfig*.json jsconfig.json .flowconfig .babelrc* babel.config.* .swcrc
    webpack.config.* rollup.config.* esbuild.config.* tsup.config.* tsdown.config.* /*.config.js /*.config.cjs
    /*.config.mjs /*.config.ts /*.config.mts gulpfile.* gruntfile.* turbo.json nx.json binding.gyp .browserslistrc
    pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc .flake8 ruff.toml .ruff.toml
    mypy.ini .mypy.ini pyrightconfig.json pylintrc .pylintrc .isort.cfg hatch.toml sitecustomize.py usercustomize.py
    *.pth /pytest.py /pytest/ /unittest.py /unittest/ .golangci.* staticcheck.conf .cargo/ build.rs
    rust-toolchain* rustfmt.toml .rustfmt.toml clippy.toml .clippy.toml deny.toml nextest.toml .mvn/ mvnw mvnw.cmd
    gradlew gradlew.bat gradle/wrapper/ buildsrc/ checkstyle*.xml spotbugs*.xml testng.xml junit-platform.properties
    rakefile .rspec .rubocop* .standard.yml .simplecov phpunit*.xml phpunit*.xml.dist phpstan*.neon* psalm*.xml
    phpcs.xml* .phpcs.xml* .php-cs-fixer* makefile gnumakefile makefile.am *.mk justfile .justfile taskfile.y*ml
    cmakelists.txt meson.build configure.ac build.bazel module.bazel .bazelrc dockerfile /dockerfile.* docker-compose*.y*ml
    compose.yaml compose.yml .shellcheckrc .clang-tidy .clang-format .nvmrc .node-version .python-version .ruby-version
    .tool-versions mise.toml .mise.toml .envrc .env .env.local .env.test .vscode/ .idea/ .devcontainer/ .devcontainer.json`,
  "licence or security policy": `license licence unlicense copying /copying.* notice patents /licenses/ license.md
    licence.md license.txt licence.txt license.rst notice.md notice.txt /license-* /licence-* license-mit license-apache
    /license.* mit-license* /security.md code_of_conduct.md`,
} as const;

export type ProtectedKind = keyof typeof PROTECTED | "listed under protect";

// No file system takes a longer name. The cut keeps the patterns with two wildcards quick on a forged tree.
const LONGEST_NAME = 255;

const PATTERNS = Object.entries(PROTECTED).map(([kind, names]) => ({
  kind: kind as ProtectedKind,
  pattern: new RegExp(names.split(/\s+/).map(toPattern).join("|")),
}));

export function builtInProtection(path: string): ProtectedKind | undefined {
  const names = foldPath(path).split("/");
  const folded = names.map((name) => name.slice(0, LONGEST_NAME)).join("/");
  return PATTERNS.find(({ pattern }) => pattern.test(folded))?.kind;
}

/** One spelling for all the names that macOS or Windows would open as the same file. */
export function foldPath(path: string): string {
  return path
    .normalize("NFKD")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toUpperCase()
    .toLowerCase()
    .split(/[/\\]/)
    .map((name) => name.replace(/(?<=[^. ])[. ]+$|::\$\w+$/, ""))
    .join("/");
}

function toPattern(name: string): string {
  const body = name
    .replace(/^\/|\/$/g, "")
    .replaceAll(".", "\\.")
    .replaceAll("*", "[^/]*");
  // A folder's own name matches too: a symlink may stand in its place.
  return `${name.startsWith("/") ? "^" : "(?:^|/)"}${body}${name.endsWith("/") ? "(?:/|$)" : "$"}`;
}
