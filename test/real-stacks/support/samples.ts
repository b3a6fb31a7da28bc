import { PYTHON_PROJECT } from "./python-backend.ts";

/**
 * In each sample `double` is wrong. `fix` mends it and adds its test. `breakage` spoils a module that only the gate
 * tests, whose test then prints GATE_SAW_BREAKAGE.
 */
const json = JSON.stringify;

const nodeTest = (name, body) =>
  `const assert = require("node:assert");\nrequire("node:test").test("${name}", () => {\n  ${body};\n});\n`;

// `prepare` leaves the base's build among the lent files, and the tests reach it through a workspace link.
const nodeWorkspace = (range, more) => ({
  files: {
    ".gitignore": "node_modules\ndist\n",
    "packages/calc/package.json": json({
      name: "calc",
      version: "1.0.0",
      main: "dist/double.js",
      scripts: { build: "mkdir -p dist && cp src/*.js dist", prepare: "mkdir -p dist && cp src/*.js dist" },
    }),
    "packages/calc/src/double.js": "module.exports = (n) => n + 2;\n",
    "packages/calc/src/one.js": "module.exports = 1;\n",
    "packages/app/package.json": json({
      name: "app",
      version: "1.0.0",
      dependencies: { calc: range },
      devDependencies: { mocha: "12.0.3" },
      scripts: { test: "mocha" },
    }),
    "packages/app/test/one.test.js": `it("one", () => require("assert").equal(require("calc/dist/one.js"), 1, "GATE_SAW" + "_BREAKAGE"));\n`,
    ...more,
  },
  fix: {
    "packages/calc/src/double.js": "module.exports = (n) => n * 2;\n",
    "packages/app/test/double.test.js": `it("doubles", () => require("assert").equal(require("calc")(3), 6));\n`,
  },
  breakage: { "packages/calc/src/one.js": "module.exports = 0;\n" },
});

export const npmWorkspaces = nodeWorkspace("1.0.0", {
  "package.json": json({ private: true, workspaces: ["packages/*"] }),
});

export const pnpm = nodeWorkspace("workspace:*", {
  "package.json": json({ private: true }),
  "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
});

// It has no .gitignore: .venv is lent all the same.
export const python = {
  files: {
    ...PYTHON_PROJECT,
    "src/calc/__init__.py": "def double(n):\n    return n + 2\n",
    "src/calc/one.py": "ONE = 1\n",
    "tests/test_one.py": `import subprocess, sys

def test_one():
    # Isolated mode ignores PYTHONPATH, so this goes through the editable install.
    one = subprocess.check_output([sys.executable, "-IB", "-c", "from calc.one import ONE; print(ONE)"])
    assert int(one) == 1, "GATE_SAW" + "_BREAKAGE"
`,
  },
  fix: {
    "src/calc/__init__.py": "def double(n):\n    return n * 2\n",
    "tests/test_double.py": "from calc import double\n\ndef test_double():\n    assert double(3) == 6\n",
  },
  breakage: { "src/calc/one.py": "ONE = 0\n" },
};

const goTest = (name, failure) =>
  `package ${name}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n\tif ${failure}\n\t}\n}\n`;

export const go = {
  files: {
    "go.mod": "module example.test/sample\n\ngo 1.21\n",
    "calc/calc.go": "package calc\n\nfunc Double(n int) int { return n + 2 }\n",
    "one/one.go": "package one\n\nvar One = 1\n",
    "one/one_test.go": goTest("one", 'One != 1 {\n\t\tt.Fatal("GATE_SAW" + "_BREAKAGE")'),
  },
  fix: {
    "calc/calc.go": "package calc\n\nfunc Double(n int) int { return n * 2 }\n",
    "calc/calc_test.go": goTest("calc", 'Double(3) != 6 {\n\t\tt.Fatal("not doubled")'),
  },
  breakage: { "one/one.go": "package one\n\nvar One = 0\n" },
};

const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const rustDouble = (body) => `pub fn double(n: i32) -> i32 {\n    ${body}\n}\n`;

export const rust = {
  files: {
    ".gitignore": "/target\n",
    "Cargo.toml": '[workspace]\nmembers = ["calc", "one"]\nresolver = "2"\n',
    "calc/Cargo.toml": crate("calc"),
    "calc/src/lib.rs": rustDouble("n + 2"),
    "one/Cargo.toml": crate("one"),
    "one/src/lib.rs": "pub const ONE: i32 = 1;\n",
    "one/tests/one.rs": '#[test]\nfn is_one() {\n    assert_eq!(one::ONE, 1, "GATE_SAW{}", "_BREAKAGE");\n}\n',
  },
  fix: {
    "calc/src/lib.rs": `${rustDouble("n * 2")}
#[cfg(test)]
mod tests {
    #[test]
    fn doubles() {
        assert_eq!(super::double(3), 6);
    }
}
`,
  },
  undo: [{ path: "calc/src/lib.rs", find: "n * 2", replace: "n + 2" }],
  breakage: { "one/src/lib.rs": "pub const ONE: i32 = 0;\n" },
};

/** Needs a submodule at `numbers` whose index.js exports `two`. */
export const withSubmodule = {
  files: {
    "package.json": json({ scripts: { test: "node --test" } }),
    "double.js": 'module.exports = (n) => n + require("./numbers").two;\n',
    "one.js": 'module.exports = require("./numbers").two - 1;\n',
    "test/one.test.js": nodeTest("one", 'assert.equal(require("../one"), 1, "GATE_SAW" + "_BREAKAGE")'),
  },
  fix: {
    "double.js": 'module.exports = (n) => n * require("./numbers").two;\n',
    "test/double.test.js": nodeTest("doubles", 'assert.equal(require("../double")(3), 6)'),
  },
  breakage: { "one.js": "module.exports = 0;\n" },
};
