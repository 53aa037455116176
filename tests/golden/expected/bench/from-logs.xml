$ skill-eval bench --from-logs logs --format junit
[exit 0]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="0" errors="0" name="skill-eval">
  <testsuite tests="3" failures="0" errors="0" skipped="0" name="bench own tasks">
    <testcase name="bench" classname="bench own tasks">
      <system-out>COMPLETE: every episode was scored; no --min-lift was set.
Each interval stands alone: the more comparisons, the likelier that one misleads.
21 episodes ran on a host too loaded to be fair to deadlines. Lower --jobs, or stop other work.</system-out>
    </testcase>
    <testcase name="openai-api/scripted/model with careful" classname="bench own tasks">
      <system-out>Lift in points (95% interval): +86 (+9 to +100). The agent does better with the skill.</system-out>
    </testcase>
    <testcase name="openai-api/scripted/model with idle" classname="bench own tasks">
      <system-out>Lift in points (95% interval): +0 (-41 to +41). No lift is shown: the data cannot tell this from no effect.</system-out>
    </testcase>
    <system-out>COMPLETE: every episode was scored; no --min-lift was set.
7 tasks, 1 run each; protocol default, sandbox bwrap, isolation split
Each interval stands alone: the more comparisons, the likelier that one misleads.
21 episodes ran on a host too loaded to be fair to deadlines. Lower --jobs, or stop other work.</system-out>
  </testsuite>
</testsuites>
