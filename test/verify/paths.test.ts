import fc from "fast-check";
import { expect, test } from "vitest";
import { pathRules } from "../../src/verify/paths.ts";

const rules = pathRules({ tests: [], protect: [] });
const list = (text) => text.trim().split(/\s+/);

const ROLES = {
  test: `test.js packages/a/test.js test/parse.js test/utils.js test/unit/a.mjs src/a.test.ts web/a.spec.tsx src/__tests__/a.js
    test/helpers/format.test.js tests/test_a.py pkg/a_test.py app/tests.py a/b_test.go tests/cli.rs src/tests.rs
    core/src/test/java/a/ATest.java src/test/java/TestA.java spec/a_spec.rb spec/helpers/a_spec.rb test/a_test.rb
    tests/Unit/ATest.php test/cli.bats test/cli.sh`,
  fixture: `test/fixtures/a.js test/fixtures/a.test.js test/helpers.js test/support/a.ts test/_tape.js test/data.json
    test/expected.md test/types.d.ts src/__snapshots__/a.snap src/__mocks__/a.js conftest.py tests/__init__.py
    tests/factories.py a/testdata/b_test.go tests/common/mod.rs src/test/resources/a.xml src/test/java/Builder.java
    spec/spec_helper.rb test/test_helper.rb tests/bootstrap.php fixtures/a.json`,
  docs: "README README.md CHANGELOG.md src/README.md docs/a.rst docs/a.txt docs/a.png docs/tests/a.md spec/v1.md test/README.md",
  source: `src/contest.js src/latest.py src/Contest.java src/commands/test.js src/spec/parse.js src/openapi-spec.js
    src/main/java/a/test/RunTest.java docs/conf.py docs/requirements.txt docs/CMakeLists.txt requirements.txt
    src/prompts/build.md src/history.js attestation/a.go app/fixtures/users.json`,
};

const PROTECTED = {
  "the loop's settings": "loop/gate.sh loop .loop/PLAN.md",
  CI: ".github/workflows/ci.yml .github .gitlab-ci.yml Jenkinsfile .circleci/config.yml",
  release: ".releaserc.json .goreleaser.yml scripts/publish.py",
  "manifest or lockfile": `package.json a/b/package.json yarn.lock uv.lock pyproject.toml requirements-dev.txt go.mod a/Cargo.toml
    pom.xml app/build.gradle.kts Gemfile a.gemspec composer.lock .npmrc`,
  "agent configuration": "CLAUDE.md src/AGENTS.md .claude/settings.json a/.codex/config.toml .mcp.json opencode.json",
  "git configuration":
    ".gitignore a/.gitattributes .gitmodules .husky/pre-commit a/.git/config .pre-commit-config.yaml",
  "test, lint or build settings": `jest.config.js a/vitest.config.ts .mocharc.yml .eslintrc.json tsconfig.build.json pytest.ini
    sitecustomize.py pytest.py .golangci.yml .cargo/config.toml a/build.rs .rspec phpunit.xml.dist Makefile`,
  "licence or security policy": "LICENSE a/LICENSE.md COPYING LICENSE-MIT SECURITY.md",
  "installed dependencies": "node_modules/a/index.js test/node_modules/a.js vendor/a.go",
};

test.for(Object.entries(ROLES))("knows the role %s", ([role, paths]) => {
  expect(list(paths).filter((path) => rules.roleOf(path) !== role)).toEqual([]);
});

test.for(Object.entries(PROTECTED))("protects %s", ([kind, paths]) => {
  expect(list(paths).filter((path) => rules.protectedAs(path) !== kind)).toEqual([]);
});

test("leaves ordinary files with similar names alone", () => {
  const paths =
    list(`src/loop/run.js loop.js src/license.js src/copying.js src/package.js src/config.js src/app.config.ts
    src/ci/a.js src/release.js src/dockerfile.js docs/security.md CHANGELOG.md packageXjson .changeset/brave-owl.md`);
  expect(paths.filter((path) => rules.protectedAs(path))).toEqual([]);
});

test("sees through spellings that some file system takes for the same name", () => {
  const paths = [
    "PACKAGE.JSON",
    "package.jſon",
    "pac\u212aage.json",
    ".git\u200chub/a",
    "ｌｏｏｐ/a",
    "package.json. ",
    "loop\\a",
  ];
  expect(
    [...paths, "a\nb/package.json", "package.json::$DATA", "LıCENSE"].filter((path) => !rules.protectedAs(path)),
  ).toEqual([]);
});

test.for(["db/secret", "./db/secret", "/db/secret/", "db\\secret\\", "secret/", "DB/**", " db/*/*.sql ", "*.sql"])(
  "the glob %j protects what it means to",
  (glob) => {
    const own = pathRules({ tests: [], protect: [glob] });
    for (const path of ["db/secret/a.sql", "db/Secret/.a\n.sql"])
      expect(own.protectedAs(path)).toBe("listed under protect");
    expect(own.protectedAs("src/a.js")).toBeUndefined();
  },
);

test("parentheses and brackets in a glob can be part of a name", () => {
  const own = pathRules({ tests: [], protect: ["app/(admin)/[id]/"] });
  expect(own.protectedAs("app/(admin)/[id]/page.tsx")).toBeDefined();
});

test("the user's test globs name files or folders", () => {
  const own = pathRules({ tests: ["*.check.js", "qa/**", "./cases/*.yaml"], protect: [] });
  const paths = list("src/a.check.js qa/a.py cases/a.yaml qa/data.json qa/helpers/a.js src/a.js");
  expect(paths.map(own.roleOf)).toEqual(["test", "test", "test", "fixture", "fixture", "source"]);
});

test("no glob takes a protection or a test away, and a negated one does nothing", () => {
  const guarded = Object.values(PROTECTED).flatMap(list);
  const globs = fc
    .array(fc.constantFrom("!", "**", "*", "/", "test", "package.json", "{", "(", "[", "."))
    .map((parts) => parts.join(""));
  const property = fc.property(globs, (glob) => {
    const own = pathRules({ tests: [glob], protect: [glob] });
    expect(guarded.map(own.protectedAs)).toEqual(guarded.map(rules.protectedAs));
    expect(new Set(list(ROLES.test).map(own.roleOf))).toEqual(new Set(["test"]));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
  const negated = pathRules({ tests: ["!a/b"], protect: ["!a/b"] });
  expect([negated.roleOf("a.js"), negated.protectedAs("a.js")]).toEqual(["source", undefined]);
});
