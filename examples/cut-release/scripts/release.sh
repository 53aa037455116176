#!/bin/sh
# "plan" prints the next version and its commits. "cut" writes them to CHANGELOG.md, commits and tags.
set -eu

last=$(git describe --tags --abbrev=0)
changes=$(git log --format='- %s' "$last..HEAD")
numbers=${last#v}
major=${numbers%%.*}
patch=${numbers##*.}
minor=${numbers#*.}
minor=${minor%.*}
if echo "$changes" | grep -q '^- feat:'; then
    next="v$major.$((minor + 1)).0"
else
    next="v$major.$minor.$((patch + 1))"
fi

if [ "$1" = cut ]; then
    earlier=$(cat CHANGELOG.md 2> /dev/null || true)
    printf '## %s\n\n%s\n\n%s\n' "$next" "$changes" "$earlier" > CHANGELOG.md
    git add CHANGELOG.md
    git commit -qm "chore: release $next"
    git tag "$next"
    echo "Tagged $(git describe --tags)."
else
    printf 'The next version is %s:\n%s\n' "$next" "$changes"
fi
