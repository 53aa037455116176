#!/usr/bin/env bash
# The system programs that the tests drive. Elsewhere than on Debian or Ubuntu, install them yourself.
set -euo pipefail
command -v apt-get >/dev/null || exit 0

missing=()
for need in bwrap:bubblewrap nsenter:util-linux rg:ripgrep curl:curl git:git strace:strace openssl:openssl \
  wget:wget perl:perl; do
  command -v "${need%%:*}" >/dev/null || missing+=("${need##*:}")
done
command -v chromium >/dev/null || command -v google-chrome >/dev/null || missing+=(chromium)
command -v npm >/dev/null || missing+=(npm)
[ -x /usr/bin/python3 ] || missing+=(python3)
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
