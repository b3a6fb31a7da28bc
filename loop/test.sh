#!/usr/bin/env bash
# test.sh FILE... runs just these test files, to prove that a test fails without its fix and passes with it.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PATH"

unset CI # as in gate.sh
[ $# -gt 0 ] || { echo "Usage: loop/test.sh FILE..." >&2; exit 2; }
for file in "$@"; do [ -f "$file" ] || { echo "No such test file: $file" >&2; exit 2; }; done

# Passes output through, and fails unless a line shows that a test passed.
saw() {
  LC_ALL=C awk -v line="$1" '{ print } $0 ~ line { seen = 1 } END { if (!seen) print "No test passed."; exit !seen }'
}

run_tests() {
  vitest run --project quick --project kill --allowOnly=false --reporter=default --coverage.enabled=false "$@" 2>&1 | saw 'Tests.*[1-9][0-9]* passed'
}

run_tests "${@/#/./}"
