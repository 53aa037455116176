$ skill-eval compare tally rough --agent gemini --model m1 --retries 0 --format junit
[exit 0]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="0" errors="0" name="skill-eval">
  <testsuite tests="8" failures="0" errors="0" skipped="0" name="compare tally (A) and rough (B)">
    <testcase name="compare" classname="compare tally (A) and rough (B)">
      <system-out>A wins on quality: A scored 93% and B 7%, a gap too large to put down to chance. B does worse than A on 7 cases: "file", "one", "two", "six", "seven" and 2 more. Pass rate, B minus A: -86 points (95% interval -100 to -13, 7 cases)</system-out>
    </testcase>
    <testcase name="case file" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 0%</system-out>
    </testcase>
    <testcase name="case one" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 0%</system-out>
    </testcase>
    <testcase name="case two" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 0%</system-out>
    </testcase>
    <testcase name="case three" classname="compare tally (A) and rough (B)">
      <system-out>A: 50%; B: 0%</system-out>
    </testcase>
    <testcase name="case five" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 50%</system-out>
    </testcase>
    <testcase name="case six" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 0%</system-out>
    </testcase>
    <testcase name="case seven" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 0%</system-out>
    </testcase>
    <system-out>A wins on quality: A scored 93% and B 7%, a gap too large to put down to chance. B does worse than A on 7 cases: "file", "one", "two", "six", "seven" and 2 more. Pass rate, B minus A: -86 points (95% interval -100 to -13, 7 cases)
7 cases, 1 run each way; agent gemini</system-out>
  </testsuite>
</testsuites>
