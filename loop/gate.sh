#!/usr/bin/env bash
# The check before every commit: its exit code is the verdict. It runs in the sandbox, with no network.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PATH"

export CI=true
npm run build
npm run lint
npm run typecheck
npm run test
