$ skill-eval audit rough --min-score 99 --format junit
[exit 1]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" errors="0" name="skill-eval">
  <testsuite tests="2" failures="1" errors="0" skipped="0" name="audit rough">
    <testcase name="audit" classname="audit rough" file="rough/SKILL.md" line="1">
      <failure message="FAILED (pass) 98/A; 0 critical, 0 warning, 1 info, 0 suppressed. This skill fails: its score of 98 is below the minimum of 99.">FAILED (pass) 98/A; 0 critical, 0 warning, 1 info, 0 suppressed. This skill fails: its score of 98 is below the minimum of 99.</failure>
    </testcase>
    <testcase name="QUAL-001 Broken link to a bundled file (SKILL.md)" classname="audit rough" file="rough/SKILL.md" line="8">
      <system-out>INFO defect: There is no references/gone.md.
SKILL.md:8: Guess as [the guide](references/gone.md) says.
Fix: Add the file, or correct the link and its letter case.</system-out>
    </testcase>
    <system-out>FAILED (pass) 98/A; 0 critical, 0 warning, 1 info, 0 suppressed
This skill fails: its score of 98 is below the minimum of 99.
Read (1): SKILL.md</system-out>
  </testsuite>
</testsuites>
