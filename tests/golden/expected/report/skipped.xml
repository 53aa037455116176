$ skill-eval report tally --agent gemini --model m1 --retries 0 --skip-functional --skip-trigger --format junit
[exit 0]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="0" errors="0" name="skill-eval">
  <testsuite tests="2" failures="0" errors="0" skipped="0" name="audit tally">
    <testcase name="audit" classname="audit tally" file="tally/SKILL.md" line="1">
      <system-out>PASSED (pass) 98/A; 0 critical, 0 warning, 1 info, 0 suppressed. No critical finding or warning in the files that were read. 8 files or folders were not read.</system-out>
    </testcase>
    <testcase name="QUAL-001 Broken link to a bundled file (SKILL.md)" classname="audit tally" file="tally/SKILL.md" line="9">
      <system-out>INFO defect: There is no references/gone.md.
SKILL.md:9: Answer as [the guide](references/gone.md) says.
Fix: Add the file, or correct the link and its letter case.</system-out>
    </testcase>
    <system-out>PASSED (pass) 98/A; 0 critical, 0 warning, 1 info, 0 suppressed
No critical finding or warning in the files that were read. 8 files or folders were not read.
Read (1): SKILL.md
Not read: git's data or skill-eval's own results (5): evals/.trials/, evals/benchmark.json, evals/report.html, evals/report.json, evals/trigger_report.json
Not read: nothing that the agent loads refers to it (3): evals/eval_queries.json, evals/evals.json, evals/files/colours.txt</system-out>
  </testsuite>
  <testsuite tests="0" failures="0" errors="0" skipped="0" name="report tally">
    <system-out>PASSED. Grade A: score 0.98</system-out>
  </testsuite>
</testsuites>
