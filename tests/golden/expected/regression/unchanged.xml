$ skill-eval regression tally --format junit
[exit 0]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0" name="skill-eval">
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="regression tally">
    <testcase name="regression" classname="regression tally" file="tally/SKILL.md" line="1">
      <system-out>No regressions detected.</system-out>
    </testcase>
    <system-out>No regressions detected.
Score: A 98 &#8594; A 98; 0 suppressed
Read (2): SKILL.md, scripts/old.sh
Not read: git's data or skill-eval's own results (7): evals/.skill-eval/, evals/.trials/, evals/baselines/1.0/results.json, evals/baselines/latest/results.json, evals/benchmark.json, evals/history.json, evals/trigger_report.json
Not read: nothing that the agent loads refers to it (3): evals/eval_queries.json, evals/evals.json, evals/files/colours.txt</system-out>
  </testsuite>
</testsuites>
