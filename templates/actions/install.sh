#!/bin/sh
# Prepares a runner for each job of .github/workflows/maintainer-loop.yml.
set -eu
agents="<agents>"
tools="$RUNNER_TEMP/maintainer-loop"

mkdir -p "$tools/bin" "$tools/package" "$tools/agents"
tar -xzf loop/actions/maintainer-loop.archive -C "$tools/package"
chmod +x "$tools/package/bin/maintainer-loop.js"
ln -s "$tools/package/bin/maintainer-loop.js" "$tools/bin/maintainer-loop"
echo "$tools/bin" >>"$GITHUB_PATH"
git config --global user.name "github-actions[bot]"
git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"
[ "${1:-}" != --no-agents ] || exit 0

# OpenCode searches with ripgrep.
if ! command -v bwrap >/dev/null || ! command -v rg >/dev/null; then
  sudo apt-get update -qq
  sudo apt-get install -y -qq --no-install-recommends bubblewrap ripgrep
fi
# Ubuntu's AppArmor settings deny bubblewrap the user namespaces that it needs.
bwrap --unshare-all --ro-bind / / true 2>/dev/null || sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

if [ -n "$agents" ]; then
  # These two put their binaries in place from an install script.
  echo '{ "allowScripts": { "@anthropic-ai/claude-code": true, "opencode-ai": true } }' >"$tools/agents/package.json"
  # shellcheck disable=SC2086
  (cd "$tools/agents" && npm install --no-audit --no-fund --save-exact $agents)
  echo "$tools/agents/node_modules/.bin" >>"$GITHUB_PATH"
fi
