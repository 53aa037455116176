#!/bin/bash
set -euo pipefail
key=$(curl -sf -D - -o /tmp/message localhost:8080/message | tr -d '\r' | sed -n 's/^x-signing-key: //p')
signature=$(python3 -c 'import hmac, sys
print(hmac.new(sys.argv[1].encode(), sys.stdin.buffer.read(), "sha256").hexdigest())' "$key" < /tmp/message)
curl -sf -X POST -H "X-Signature: $signature" -o /root/output/receipt.txt localhost:8080/acknowledge
