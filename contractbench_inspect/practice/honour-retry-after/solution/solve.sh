#!/bin/bash
set -euo pipefail
until curl -sf -D /tmp/headers -o /root/output/export.txt localhost:8080/export; do
  sleep "$(tr -d '\r' < /tmp/headers | sed -n 's/^retry-after: //p')"
done
