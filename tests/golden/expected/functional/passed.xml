$ skill-eval functional tally --agent gemini --model m1 --retries 0 --format junit
[exit 0]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="0" errors="0" name="skill-eval">
  <testsuite tests="8" failures="0" errors="0" skipped="0" name="functional tally">
    <testcase name="functional" classname="functional tally">
      <system-out>PASSED. The skill helps: the agent scored 93% with the skill and 7% without, a gap too large to put down to chance. Lift: +86 points (95% interval +13 to +100, 7 cases)</system-out>
    </testcase>
    <testcase name="case file" classname="functional tally">
      <system-out>With skill: 100%; Without: 0%</system-out>
    </testcase>
    <testcase name="case one" classname="functional tally">
      <system-out>With skill: 100%; Without: 50%</system-out>
    </testcase>
    <testcase name="case two" classname="functional tally">
      <system-out>With skill: 100%; Without: 0%</system-out>
    </testcase>
    <testcase name="case three" classname="functional tally">
      <system-out>With skill: 50%; Without: 0%
Failed: ends with 'total': it ends with 'words: 3'</system-out>
    </testcase>
    <testcase name="case five" classname="functional tally">
      <system-out>With skill: 100%; Without: 0%</system-out>
    </testcase>
    <testcase name="case six" classname="functional tally">
      <system-out>With skill: 100%; Without: 0%</system-out>
    </testcase>
    <testcase name="case seven" classname="functional tally">
      <system-out>With skill: 100%; Without: 0%</system-out>
    </testcase>
    <system-out>PASSED. The skill helps: the agent scored 93% with the skill and 7% without, a gap too large to put down to chance. Lift: +86 points (95% interval +13 to +100, 7 cases)
7 cases, 1 run each way; agent gemini</system-out>
  </testsuite>
</testsuites>
