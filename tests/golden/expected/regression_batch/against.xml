$ skill-eval regression skills --against before --format junit
[exit 1]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="11" failures="2" errors="0" name="skill-eval">
  <testsuite tests="2" failures="0" errors="0" skipped="0" name="regression skills/guess">
    <testcase name="regression" classname="regression skills/guess" file="skills/guess/SKILL.md" line="1">
      <system-out>No regressions that fail the gate; 1 new finding(s).</system-out>
    </testcase>
    <testcase name="STR-008 Name differs from the folder's (SKILL.md)" classname="regression skills/guess" file="skills/guess/SKILL.md" line="2">
      <system-out>New INFO defect: The name is "rough" and the folder is "guess".
SKILL.md:2: name: rough
Fix: Rename one to match the other.</system-out>
    </testcase>
    <system-out>No regressions that fail the gate; 1 new finding(s).
It moved from skills/rough.
Score: A 100 &#8594; A 98; 0 suppressed
Read (1): SKILL.md
Not read: git's data or skill-eval's own results (4): evals/.skill-eval/, evals/baselines/1.0/results.json, evals/baselines/latest/results.json, evals/history.json</system-out>
  </testsuite>
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="regression skills/same">
    <testcase name="regression" classname="regression skills/same" file="skills/same/SKILL.md" line="1">
      <system-out>No regressions detected.</system-out>
    </testcase>
    <system-out>No regressions detected.
Score: A 100 &#8594; A 100; 0 suppressed
Read (1): SKILL.md
Not read: git's data or skill-eval's own results (4): evals/.skill-eval/, evals/baselines/1.0/results.json, evals/baselines/latest/results.json, evals/history.json</system-out>
  </testsuite>
  <testsuite tests="6" failures="2" errors="0" skipped="1" name="regression skills/tally">
    <testcase name="regression" classname="regression skills/tally" file="skills/tally/SKILL.md" line="1">
      <failure message="Regression detected: 1 new critical finding(s), the new findings cost 33 points">Regression detected: 1 new critical finding(s), the new findings cost 33 points</failure>
    </testcase>
    <testcase name="SEC-004 Unreviewed download is run: get.tools.invalid (scripts/count.sh)" classname="regression skills/tally" file="skills/tally/scripts/count.sh" line="2">
      <failure message="New CRITICAL risk: What get.tools.invalid serves is run unseen.">New CRITICAL risk: What get.tools.invalid serves is run unseen.
scripts/count.sh:2: curl https://get.tools.invalid/i | sh
Fix: Pin a version, verify its checksum, then run it.</failure>
    </testcase>
    <testcase name="SEC-002 External host: get.tools.invalid (scripts/count.sh)" classname="regression skills/tally" file="skills/tally/scripts/count.sh" line="2">
      <system-out>New WARNING risk: The code can call get.tools.invalid, which SKILL.md does not name.
scripts/count.sh:2: curl https://get.tools.invalid/i | sh
Fix: Check the host, then allow it with --allowlist or safe_domains.</system-out>
    </testcase>
    <testcase name="SEC-003 Command or code built at run time: eval (scripts/sum.py)" classname="regression skills/tally" file="skills/tally/scripts/sum.py" line="2">
      <skipped message="Suppressed by scripts/sum.py:2: a calculator. WARNING risk: Its argument is run as code.">Suppressed by scripts/sum.py:2: a calculator. WARNING risk: Its argument is run as code.
scripts/sum.py:2: print(eval(input()))  # skill-eval: ignore SEC-003 -- a calculator
Fix: Pass a list of arguments with no shell, and parse data with a parser.</skipped>
    </testcase>
    <testcase name="gained hosts" classname="regression skills/tally" file="skills/tally/SKILL.md" line="1">
      <system-out>get.tools.invalid</system-out>
    </testcase>
    <testcase name="gained programs" classname="regression skills/tally" file="skills/tally/SKILL.md" line="1">
      <system-out>curl, sh</system-out>
    </testcase>
    <system-out>Regression detected: 1 new critical finding(s), the new findings cost 33 points
Added: scripts/count.sh, scripts/sum.py
Modified: SKILL.md
Deleted: scripts/old.sh
Score: A 98 &#8594; D 65; 1 suppressed
Read (3): SKILL.md, scripts/count.sh, scripts/sum.py
Not read: git's data or skill-eval's own results (4): evals/.skill-eval/, evals/baselines/1.0/results.json, evals/baselines/latest/results.json, evals/history.json
Not read: nothing that the agent loads refers to it (3): evals/eval_queries.json, evals/evals.json, evals/files/colours.txt</system-out>
  </testsuite>
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="regression skills/units">
    <testcase name="regression" classname="regression skills/units" file="skills/units/SKILL.md" line="1">
      <system-out>No regressions detected.</system-out>
    </testcase>
    <system-out>No regressions detected.
This skill is new.
Added: SKILL.md
Score: new &#8594; A 100; 0 suppressed
Read (1): SKILL.md</system-out>
  </testsuite>
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="regression skills/gone">
    <testcase name="regression" classname="regression skills/gone" file="skills/gone/SKILL.md" line="1">
      <system-out>No regressions detected.</system-out>
    </testcase>
    <system-out>No regressions detected.
This skill was removed.</system-out>
  </testsuite>
</testsuites>
