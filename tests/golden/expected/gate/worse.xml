$ skill-eval compare skills/tally --against HEAD --agent gemini --model m1 --retries 0 --fail-if-worse --resume --format junit
[exit 1]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="2" errors="0" name="skill-eval">
  <testsuite tests="5" failures="2" errors="0" skipped="0" name="compare tally">
    <testcase name="gate" classname="compare tally">
      <failure message="The change made the agent worse on case &quot;one&quot;, and fresh runs confirmed it. The change removed 2 cases in the evals, which can hide a drop. Other files changed too, and no trial tests them.">The change made the agent worse on case "one", and fresh runs confirmed it. The change removed 2 cases in the evals, which can hide a drop. Other files changed too, and no trial tests them.</failure>
    </testcase>
    <testcase name="case &quot;one&quot;" classname="compare tally">
      <failure message="contains 'words:': passed 3 of 3 fresh runs before, and 0 after ('words:' was not found)">contains 'words:': passed 3 of 3 fresh runs before, and 0 after ('words:' was not found)
ends with 'total': passed 3 of 3 fresh runs before, and 0 after (it ends with 'One.')</failure>
    </testcase>
    <testcase name="removed case two" classname="compare tally">
      <system-out>case "two" was removed</system-out>
    </testcase>
    <testcase name="removed case three" classname="compare tally">
      <system-out>case "three" was removed</system-out>
    </testcase>
    <testcase name="not gated" classname="compare tally">
      <system-out>Not gated: hooks/hooks.json changed too. The skill may rely on that, and no trial tests the change.</system-out>
    </testcase>
    <system-out>The change made the agent worse on case "one", and fresh runs confirmed it. The change removed 2 cases in the evals, which can hide a drop. Other files changed too, and no trial tests them.
Not gated: hooks/hooks.json changed too. The skill may rely on that, and no trial tests the change.</system-out>
  </testsuite>
</testsuites>
