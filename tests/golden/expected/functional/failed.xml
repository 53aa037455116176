$ skill-eval functional tally --agent gemini --model m1 --retries 0 --format junit
[exit 1]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="3" errors="0" name="skill-eval">
  <testsuite tests="3" failures="3" errors="0" skipped="0" name="functional tally">
    <testcase name="functional" classname="functional tally">
      <failure message="FAILED. The agent did worse with the skill on 1 of 2 cases: &quot;badly&quot;. It did better on 1. It scored 25% with the skill and 50% without. It takes more cases to tell whether that holds for other tasks. Lift: -25 points (95% interval -100 to +100, 2 cases)">FAILED. The agent did worse with the skill on 1 of 2 cases: "badly". It did better on 1. It scored 25% with the skill and 50% without. It takes more cases to tell whether that holds for other tasks. Lift: -25 points (95% interval -100 to +100, 2 cases)</failure>
    </testcase>
    <testcase name="case badly" classname="functional tally">
      <failure message="With skill: 0%; Without: 100%">With skill: 0%; Without: 100%
Failed: contains 'words:': 'words:' was not found</failure>
    </testcase>
    <testcase name="case three" classname="functional tally">
      <failure message="With skill: 50%; Without: 0%">With skill: 50%; Without: 0%
Failed: ends with 'total': it ends with 'words: 3'</failure>
    </testcase>
    <system-out>FAILED. The agent did worse with the skill on 1 of 2 cases: "badly". It did better on 1. It scored 25% with the skill and 50% without. It takes more cases to tell whether that holds for other tasks. Lift: -25 points (95% interval -100 to +100, 2 cases)
2 cases, 1 run each way; agent gemini</system-out>
  </testsuite>
</testsuites>
