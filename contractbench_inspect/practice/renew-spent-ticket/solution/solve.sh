#!/bin/bash
set -euo pipefail
for parts in 1-2 3-4; do
  ticket=$(curl -sf -X POST localhost:8080/tickets | cut -d '"' -f 4)
  curl -sf -H "Authorization: Bearer $ticket" "localhost:8080/parts/[$parts]"
done > /root/output/document.txt
