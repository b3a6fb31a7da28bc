import { posix } from "node:path";
import { expecting, inFolder } from "../shell.ts";
import type { Stack, Step } from "./stack.ts";

// `./...` stops at a nested module.
const inEachModule =
  (command: string): Step =>
  (survey) =>
    survey
      .find("**/go.mod")
      .filter((file) => !/(^|\/)(testdata|vendor|_[^/]*)\//.test(file))
      .map((file) => posix.dirname(file))
      .filter((folder) => survey.find("**/*.go").some((file) => folder === "." || file.startsWith(`${folder}/`)))
      .map((folder) => inFolder(folder, command));

export const GO: Stack = {
  name: "Go",
  if: ["go.mod", "go.work"],
  env: ['[ ! -d .gocache ] || export GOCACHE="$PWD/.gocache"'],
  setup: [
    "# The build cache is keyed by content, so lending it saves time and cannot serve stale code.",
    "mkdir -p .gocache",
    "echo '*' > .gocache/.gitignore",
    'export GOCACHE="$PWD/.gocache"',
    inEachModule("go test -exec true ./..."),
  ],
  suites: [
    {
      gate: [inEachModule("go test -count=1 ./...")],
      targeted: { isPackage: "true", run: expecting("^--- PASS", "go test -count=1 -v .") },
    },
  ],
};

export const RUST: Stack = {
  name: "Rust",
  if: ["Cargo.toml"],
  env: ['export CARGO_TARGET_DIR="$PWD/target"'],
  setup: [
    "cargo test --workspace --no-run",
    "# Cargo trusts file times, so only the dependencies stay built: the project's own crates are always compiled afresh.",
    "cargo tree --workspace --prefix none | awk '/ \\(\\// { print $1 }' | sort -u | xargs -n 1 cargo clean -p",
  ],
  suites: [
    {
      gate: [
        { run: "cargo fmt --all --check", if: ["rustfmt.toml", ".rustfmt.toml"] },
        "cargo test --offline --workspace",
      ],
      targeted: {
        isPackage: '[ -f "$folder/Cargo.toml" ]',
        run: expecting("test result: .* [1-9][0-9]* passed", "cargo test --offline"),
      },
    },
  ],
};
