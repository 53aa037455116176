$ skill-eval lifecycle tally --format junit
[exit 1]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="1" errors="0" name="skill-eval">
  <testsuite tests="3" failures="1" errors="0" skipped="0" name="lifecycle tally">
    <testcase name="lifecycle" classname="lifecycle tally" file="tally/SKILL.md" line="1">
      <failure message="Files changed since initial. The check fails: the skill changed.">Files changed since initial. The check fails: the skill changed.
Added: scripts/count.sh, scripts/sum.py
Modified: SKILL.md
Deleted: scripts/old.sh</failure>
    </testcase>
    <testcase name="gained hosts" classname="lifecycle tally" file="tally/SKILL.md" line="1">
      <system-out>get.tools.invalid</system-out>
    </testcase>
    <testcase name="gained programs" classname="lifecycle tally" file="tally/SKILL.md" line="1">
      <system-out>curl, sh</system-out>
    </testcase>
    <system-out>Files changed since initial. The check fails: the skill changed.
Added: scripts/count.sh, scripts/sum.py
Modified: SKILL.md
Deleted: scripts/old.sh</system-out>
  </testsuite>
</testsuites>
