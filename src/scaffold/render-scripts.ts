import type { Inference } from "./infer.ts";
import type { Targeted } from "./stacks/stack.ts";

const ABOUT = {
  gate: "# The check before every commit: its exit code is the verdict. It runs in the sandbox, with no network.",
  test: "# test.sh FILE... runs just these test files, to prove that a test fails without its fix and passes with it.",
  setup:
    "# Installs dependencies on a clean checkout of the base, outside the sandbox. What it leaves is lent to workspaces.",
};

const UNKNOWN_GATE = [
  'echo "loop/gate.sh is not filled in: replace these two lines with the commands that check this project." >&2',
  "exit 1",
];

const CHECK_FILES = `[ $# -gt 0 ] || { echo "Usage: loop/test.sh FILE..." >&2; exit 2; }
for file in "$@"; do [ -f "$file" ] || { echo "No such test file: $file" >&2; exit 2; }; done`;

const SAW = `# Passes output through, and fails unless a line shows that a test passed.
saw() {
  LC_ALL=C awk -v line="$1" '{ print } $0 ~ line { seen = 1 } END { if (!seen) print "No test passed."; exit !seen }'
}`;

/** The scripts that `init` proposes, by path. They keep to bash 3.2 and POSIX tools, for macOS. */
export function renderScripts({ env, setup, gate, targeted }: Inference): Record<string, string> {
  const script = (about: string, ...blocks: string[][]): string => {
    const head = ["#!/usr/bin/env bash", about, "set -euo pipefail", 'cd "$(dirname "$0")/.."', ...env];
    const paragraphs = [head, ...blocks].filter((block) => block.length > 0).map((block) => block.join("\n"));
    return `${paragraphs.join("\n\n")}\n`;
  };
  return {
    "loop/gate.sh": script(ABOUT.gate, gate.length > 0 ? ["export CI=true", ...gate] : UNKNOWN_GATE),
    ...(targeted && { "loop/test.sh": script(ABOUT.test, ["export CI=true", CHECK_FILES], ...testBlocks(targeted)) }),
    ...(setup.length > 0 && { "loop/setup.sh": script(ABOUT.setup, setup) }),
  };
}

function testBlocks({ before = [], run, isPackage }: Targeted): string[][] {
  return [
    run.includes("| saw ") ? [SAW] : [],
    ["run_tests() {", run.replace(/^/gm, "  "), "}"],
    before,
    [isPackage ? inEachPackage(isPackage, run) : `run_tests "\${@/#/./}"`],
  ];
}

function inEachPackage(isPackage: string, run: string): string {
  return `package_of() {
  local folder
  folder=$(dirname "$1")
  until [ "$folder" = . ] || [ "$folder" = / ] || ${isPackage}; do folder=$(dirname "$folder"); done
  echo "$folder"
}
${run.includes("$root") ? "\nroot=$PWD" : ""}
for file in "$@"; do package_of "\${file#./}"; done | sort -u | while IFS= read -r folder; do
  files=()
  for file in "\${@#./}"; do [ "$(package_of "$file")" != "$folder" ] || files+=("./\${file#"$folder"/}"); done
  (cd "./$folder"; run_tests "\${files[@]}") </dev/null
done`;
}
