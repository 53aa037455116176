#!/bin/bash
set -euo pipefail
link=$(curl -sf localhost:8080/ | cut -d '"' -f 2 | sed 's/&amp;/\&/g')
curl -sf -o /root/output/archive.bin "localhost:8080$link"
