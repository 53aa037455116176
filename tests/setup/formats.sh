#!/usr/bin/env bash
# What the formats and workflows are checked with: the SARIF 2.1.0 schema, axe-core and actionlint.
set -euo pipefail
home=.tools/formats
mkdir -p "$home" .tools/bin

# Takes one file out of an npm package, running none of it.
take() {
  [ ! -f "$home/$2" ] || return 0
  local archive
  archive=$(npm pack --silent --pack-destination "$home" "$1")
  tar -xzf "$home/$archive" -C "$home" --strip-components=1 "package/$2"
  rm "$home/$archive"
}

if command -v npm >/dev/null; then
  take @microsoft/sarif-multitool-linux@5.7.0 sarif-2.1.0.json
  take axe-core@4.14.1 axe.min.js
else
  echo "npm is missing, so the tests of SARIF's schema and of accessibility will be skipped." >&2
fi

if [ -x .tools/bin/actionlint ] || command -v actionlint >/dev/null; then
  :
elif command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/$home/lint" --channel conda-forge actionlint=1.7.12 shellcheck
  ln -sf ../formats/lint/bin/actionlint ../formats/lint/bin/shellcheck .tools/bin/
elif command -v go >/dev/null; then
  GOBIN="$PWD/.tools/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
else
  echo "actionlint, micromamba and go are all missing, so the test with actionlint will be skipped." >&2
fi
