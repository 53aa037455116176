$ skill-eval audit rough --fail-on-warning --format junit
[exit 1]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="2" errors="0" name="skill-eval">
  <testsuite tests="3" failures="2" errors="0" skipped="0" name="audit rough">
    <testcase name="audit" classname="audit rough" file="rough/SKILL.md" line="1">
      <failure message="FAILED (review) 88/B; 0 critical, 1 warning, 1 info, 0 suppressed. This skill has no critical finding, but --fail-on-warning fails it. Finding: External host: ping.tools.invalid, at scripts/ping.sh:2.">FAILED (review) 88/B; 0 critical, 1 warning, 1 info, 0 suppressed. This skill has no critical finding, but --fail-on-warning fails it. Finding: External host: ping.tools.invalid, at scripts/ping.sh:2.</failure>
    </testcase>
    <testcase name="SEC-002 External host: ping.tools.invalid (scripts/ping.sh)" classname="audit rough" file="rough/scripts/ping.sh" line="2">
      <failure message="WARNING risk: The code can call ping.tools.invalid, which SKILL.md does not name.">WARNING risk: The code can call ping.tools.invalid, which SKILL.md does not name.
scripts/ping.sh:2: curl https://ping.tools.invalid
Fix: Check the host, then allow it with --allowlist or safe_domains.</failure>
    </testcase>
    <testcase name="QUAL-001 Broken link to a bundled file (SKILL.md)" classname="audit rough" file="rough/SKILL.md" line="8">
      <system-out>INFO defect: There is no references/gone.md.
SKILL.md:8: Guess as [the guide](references/gone.md) says.
Fix: Add the file, or correct the link and its letter case.</system-out>
    </testcase>
    <system-out>FAILED (review) 88/B; 0 critical, 1 warning, 1 info, 0 suppressed
This skill has no critical finding, but --fail-on-warning fails it. Finding: External host: ping.tools.invalid, at scripts/ping.sh:2.
Read (2): SKILL.md, scripts/ping.sh</system-out>
  </testsuite>
</testsuites>
