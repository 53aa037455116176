$ skill-eval lifecycle tally --format junit
[exit 0]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0" name="skill-eval">
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="lifecycle tally">
    <testcase name="lifecycle" classname="lifecycle tally" file="tally/SKILL.md" line="1">
      <system-out>No file changed since initial.</system-out>
    </testcase>
    <system-out>No file changed since initial.</system-out>
  </testsuite>
</testsuites>
