import { posix } from "node:path";
import { expecting, quote } from "../shell.ts";
import type { Clue, Survey } from "../survey.ts";
import type { Stack, Step, Suite } from "./stack.ts";

const PY = ".venv/bin/python";
const MANIFEST = "{pyproject.toml,setup.py,setup.cfg}";
const SETTINGS = "{pyproject.toml,setup.cfg,tox.ini,pytest.ini,.coveragerc,*requirements*.txt}";
const REQUIREMENTS =
  "{requirements.txt,requirements[-_]{dev,test,tests}.txt,{dev,test}[-_]requirements.txt,requirements/{base,dev,test,tests}.txt,tests/requirements.txt}";
const TEST_GROUPS = ["dev", "test", "tests", "testing"];
const NATIVE_CODE: Clue = [MANIFEST, /ext[-_]modules|maturin|scikit[-_]build|mesonpy|setuptools[-_]rust/];
const COVERAGE: Clue = [SETTINGS, /--cov\b/];

const pytest = (flags: string): Suite => ({
  if: ["**/{test_*,*_test}.py", [SETTINGS, /pytest/]],
  gate: [`${PY} -m pytest`],
  targeted: { run: expecting("PASSED", `${PY} -m pytest ${flags} "$@"`) },
});

const SUITES: Suite[] = [
  {
    if: [NATIVE_CODE],
    gate: [],
    notes: [
      "This project compiles an extension. The gate must rebuild it before the tests, or it would test old code.",
    ],
  },
  { if: ["manage.py"], unless: [[SETTINGS, /pytest/]], gate: [`${PY} manage.py test`] },
  { ...pytest("-rpfE"), unless: [COVERAGE] },
  // A few files never reach the whole suite's coverage threshold.
  pytest("-rpfE --no-cov"),
  { if: ["**/test*.py"], gate: [`${PY} -m unittest discover`] },
];

const python = (name: string, clues: Clue[], install: Step[], add: string): Stack => ({
  name: `Python (${name})`,
  if: clues,
  env: [
    "# An editable install points at the checkout where set-up ran. This one must come first.",
    importPath,
    "export PYTHONDONTWRITEBYTECODE=1",
  ],
  setup: [...install, "echo '*' > .venv/.gitignore", `[ -x .venv/bin/pytest ] || ${add} pytest`],
  suites: SUITES,
});

export const PYTHON: Stack[] = [
  python(
    "uv",
    ["uv.lock"],
    [
      (survey) => [
        [
          "uv sync --frozen --all-packages",
          ...testGroups(survey, "dependency-groups").map((group) => `--group ${group}`),
          ...testGroups(survey, "project.optional-dependencies").map((extra) => `--extra ${extra}`),
        ].join(" "),
      ],
    ],
    `uv pip install --python ${PY}`,
  ),
  python(
    "Poetry",
    ["poetry.lock", ["pyproject.toml", /^\[tool\.poetry[\].]/m]],
    ["POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_VIRTUALENVS_CREATE=true VIRTUAL_ENV= poetry install --all-extras"],
    `${PY} -m pip install`,
  ),
  python(
    "pip",
    [MANIFEST, REQUIREMENTS, "pytest.ini"],
    [
      "python3 -m venv .venv",
      (survey) => survey.find(REQUIREMENTS).map((file) => `${PY} -m pip install -r ${quote(file)}`),
      {
        run: `${PY} -m pip install -e '.[${TEST_GROUPS.join(",")}]'`,
        if: ["setup.py", ["pyproject.toml", /^\[(project|build-system)\]/m]],
      },
      // Only pip 25.1 and later knows dependency groups.
      (survey) =>
        testGroups(survey, "dependency-groups").flatMap((group, index) => [
          ...(index === 0 ? [`${PY} -m pip install 'pip>=25.1'`] : []),
          `${PY} -m pip install --group ${group}`,
        ]),
    ],
    `${PY} -m pip install`,
  ),
];

function importPath(survey: Survey): string[] {
  const projects = survey
    .find(`**/${MANIFEST}`)
    .filter((file) => !/(^|\/)(tests?|examples?|docs|fixtures)\//.test(file))
    .map((file) => posix.dirname(file));
  const sources = survey.find("**/*.py");
  const roots = [...new Set([".", ...projects])].map((folder) => {
    const root = ["src", "lib"]
      .map((name) => posix.join(folder, name))
      .find((dir) => sources.some((file) => file.startsWith(`${dir}/`)) && !sources.includes(`${dir}/__init__.py`));
    return root ?? folder;
  });
  return [`export PYTHONPATH=${roots.map((root) => (root === "." ? '"$PWD"' : `"$PWD"/${quote(root)}`)).join(":")}`];
}

function testGroups(survey: Survey, table: string): string[] {
  const body =
    survey
      .read("pyproject.toml")
      .split(/^\[/m)
      .find((section) => section.startsWith(`${table}]`)) ?? "";
  return TEST_GROUPS.filter((name) => new RegExp(`^${name} *=`, "m").test(body));
}
