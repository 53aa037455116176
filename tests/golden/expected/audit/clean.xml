$ skill-eval audit rough --format junit
[exit 0]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0" name="skill-eval">
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="audit rough">
    <testcase name="audit" classname="audit rough" file="rough/SKILL.md" line="1">
      <system-out>PASSED (pass) 100/A; 0 critical, 0 warning, 0 info, 0 suppressed. No critical finding or warning in the files that were read.</system-out>
    </testcase>
    <system-out>PASSED (pass) 100/A; 0 critical, 0 warning, 0 info, 0 suppressed
No critical finding or warning in the files that were read.
Read (1): SKILL.md</system-out>
  </testsuite>
</testsuites>
