#!/usr/bin/env bash
# The check before every commit: its exit code is the verdict. It runs in the sandbox, with no network.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PATH"

npm run lint
npm run typecheck

# With CI set, a test fails where a program is missing or no sandbox starts inside this one, as when root runs the loop.
# Without it those tests skip, and the rest run. config.yaml holds changes to the sandbox for a person.
unset CI
npm test -- --allowOnly=false
npm run test:kill -- --allowOnly=false
