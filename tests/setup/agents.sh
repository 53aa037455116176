#!/usr/bin/env bash
# Installs the four agent CLIs that the tests drive, at pinned versions, into .tools/agents.
set -euo pipefail

packages=(
  @anthropic-ai/claude-code@2.1.358
  @openai/codex@0.177.3
  @google/gemini-cli@0.72.0
  opencode-ai@1.19.5
)
home=.tools/agents

if ! command -v npm >/dev/null; then
  echo "npm is missing, so the tests of the agent CLIs will be skipped." >&2
  exit 0
fi
if [[ "$(cat "$home/installed" 2>/dev/null)" != "${packages[*]}" ]]; then
  mkdir -p "$home"
  npm install --prefix "$home" --no-package-lock --no-audit --no-fund --save-exact "${packages[@]}"
  echo "${packages[*]}" >"$home/installed"
fi
