$ skill-eval report careful --agent gemini --model m1 --retries 0 --skip-functional --skip-trigger --include-bench --format junit
[exit 0]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0" name="skill-eval">
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="audit careful">
    <testcase name="audit" classname="audit careful" file="careful/SKILL.md" line="1">
      <system-out>PASSED (pass) 100/A; 0 critical, 0 warning, 0 info, 0 suppressed. No critical finding or warning in the files that were read. 9 files or folders were not read.</system-out>
    </testcase>
    <system-out>PASSED (pass) 100/A; 0 critical, 0 warning, 0 info, 0 suppressed
No critical finding or warning in the files that were read. 9 files or folders were not read.
Read (1): SKILL.md
Not read: git's data or skill-eval's own results (6): evals/.trials/, evals/bench.json, evals/benchmark.json, evals/report.html, evals/report.json, evals/trigger_report.json
Not read: nothing that the agent loads refers to it (3): evals/eval_queries.json, evals/evals.json, evals/files/colours.txt</system-out>
  </testsuite>
  <testsuite tests="0" failures="0" errors="0" skipped="0" name="report careful">
    <system-out>PASSED. Grade A: score 1.00</system-out>
  </testsuite>
</testsuites>
