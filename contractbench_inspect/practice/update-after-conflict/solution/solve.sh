#!/bin/bash
set -euo pipefail
for _ in 1 2 3; do
  value=$(curl -sf -D /tmp/headers localhost:8080/counter)
  etag=$(tr -d '\r' < /tmp/headers | sed -n 's/^etag: //p')
  curl -sf -X PUT -H "If-Match: $etag" -d $((value + 1)) -o /root/output/receipt.txt localhost:8080/counter && break
done
