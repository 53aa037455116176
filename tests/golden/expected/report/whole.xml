$ skill-eval report tally --agent gemini --model m1 --retries 0 --format junit
[exit 1]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
warning: with a custom runner, only a `Skill` call or a read of NAME/SKILL.md counts as a load
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="10" failures="2" errors="0" name="skill-eval">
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
  <testsuite tests="3" failures="0" errors="0" skipped="0" name="functional tally">
    <testcase name="functional" classname="functional tally">
      <system-out>PASSED. The skill may help: the agent scored 75% with the skill and 0% without. That could be chance; more cases would tell. Lift: +75 points (95% interval -100 to +100, 2 cases)</system-out>
    </testcase>
    <testcase name="case file" classname="functional tally">
      <system-out>With skill: 100%; Without: 0%</system-out>
    </testcase>
    <testcase name="case three" classname="functional tally">
      <system-out>With skill: 50%; Without: 0%
Failed: ends with 'total': it ends with 'words: 3'</system-out>
    </testcase>
    <system-out>PASSED. The skill may help: the agent scored 75% with the skill and 0% without. That could be chance; more cases would tell. Lift: +75 points (95% interval -100 to +100, 2 cases)
2 cases, 1 run each way; agent gemini</system-out>
  </testsuite>
  <testsuite tests="5" failures="2" errors="0" skipped="0" name="trigger tally">
    <testcase name="trigger" classname="trigger tally">
      <failure message="FAILED. The agent should load the skill for &quot;Roughly how long is it?&quot;, and did so too seldom. 3 of 4 queries passed. Recall 67% (21% to 94%), precision 100% (34% to 100%), with 95% intervals">FAILED. The agent should load the skill for "Roughly how long is it?", and did so too seldom. 3 of 4 queries passed. Recall 67% (21% to 94%), precision 100% (34% to 100%), with 95% intervals</failure>
    </testcase>
    <testcase name="query Tally this essay." classname="trigger tally">
      <system-out>It should load the skill, and did in 2 of 3.</system-out>
    </testcase>
    <testcase name="query Roughly how long is it?" classname="trigger tally">
      <failure message="It should load the skill, and did in 1 of 3. [taken by rough (2), tally (1)]">It should load the skill, and did in 1 of 3. [taken by rough (2), tally (1)]</failure>
    </testcase>
    <testcase name="query Is my abstract too long?" classname="trigger tally">
      <system-out>It should load the skill, and did in 3 of 3.</system-out>
    </testcase>
    <testcase name="query Translate this word." classname="trigger tally">
      <system-out>It should not load the skill, and did in 0 of 3.</system-out>
    </testcase>
    <system-out>FAILED. The agent should load the skill for "Roughly how long is it?", and did so too seldom. 3 of 4 queries passed. Recall 67% (21% to 94%), precision 100% (34% to 100%), with 95% intervals
4 queries, 3 runs each; agent gemini</system-out>
  </testsuite>
  <testsuite tests="0" failures="0" errors="0" skipped="0" name="report tally">
    <system-out>FAILED. Grade B: score 0.89; a part that fails outweighs any grade</system-out>
  </testsuite>
</testsuites>
