#!/usr/bin/env bash
# Installs dependencies on a clean checkout of the base, outside the sandbox. What it leaves is lent to workspaces.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PATH"

npm ci --no-audit --no-fund
