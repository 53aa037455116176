$ skill-eval bench --from-logs logs --min-lift 5 --format junit
[exit 1]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="2" errors="0" name="skill-eval">
  <testsuite tests="3" failures="2" errors="0" skipped="0" name="bench own tasks">
    <testcase name="bench" classname="bench own tasks">
      <failure message="FAILED: the lift's 95% interval must start at +5 points or above; openai-api/scripted/model with idle starts at -40.8.">FAILED: the lift's 95% interval must start at +5 points or above; openai-api/scripted/model with idle starts at -40.8.
Each interval stands alone: the more comparisons, the likelier that one misleads.
21 episodes ran on a host too loaded to be fair to deadlines. Lower --jobs, or stop other work.</failure>
    </testcase>
    <testcase name="openai-api/scripted/model with careful" classname="bench own tasks">
      <system-out>Lift in points (95% interval): +86 (+9 to +100). The agent does better with the skill.</system-out>
    </testcase>
    <testcase name="openai-api/scripted/model with idle" classname="bench own tasks">
      <failure message="Lift in points (95% interval): +0 (-41 to +41). No lift is shown: the data cannot tell this from no effect.">Lift in points (95% interval): +0 (-41 to +41). No lift is shown: the data cannot tell this from no effect.</failure>
    </testcase>
    <system-out>FAILED: the lift's 95% interval must start at +5 points or above; openai-api/scripted/model with idle starts at -40.8.
7 tasks, 1 run each; protocol default, sandbox bwrap, isolation split
Each interval stands alone: the more comparisons, the likelier that one misleads.
21 episodes ran on a host too loaded to be fair to deadlines. Lower --jobs, or stop other work.</system-out>
  </testsuite>
</testsuites>
