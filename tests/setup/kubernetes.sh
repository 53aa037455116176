#!/usr/bin/env bash
# Helm, which renders the chart of the Kubernetes sandbox.
set -euo pipefail
mkdir -p .tools/bin

if [ -x .tools/bin/helm ] || command -v helm >/dev/null; then
  :
elif command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.tools/kubernetes" --channel conda-forge kubernetes-helm=4.2.0
  ln -sf ../kubernetes/bin/helm .tools/bin/
else
  echo "helm and micromamba are both missing, so the tests of the Kubernetes chart will be skipped." >&2
fi
