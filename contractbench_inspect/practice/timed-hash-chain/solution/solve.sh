#!/bin/bash
set -euo pipefail
links=$(curl -sf -X POST localhost:8080/chain)
for step in 1 2 3; do
  reply=$(curl -sf -d "$(printf %s "$links" | sha256sum | cut -c 1-64)" "localhost:8080/chain/$step")
  links+=$reply
done
printf %s "$reply" > /root/output/code.txt
