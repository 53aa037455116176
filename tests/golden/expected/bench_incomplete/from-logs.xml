$ skill-eval bench --from-logs logs --format junit
[exit 2]
[stderr]
error: 3 of 21 episodes have no score.
       To go on without repeating a finished episode, add --resume to the command that began the run.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="0" errors="2" name="skill-eval">
  <testsuite tests="3" failures="0" errors="2" skipped="0" name="bench own tasks">
    <testcase name="bench" classname="bench own tasks">
      <error message="INCOMPLETE: some episodes have no score.">INCOMPLETE: some episodes have no score.
Each interval stands alone: the more comparisons, the likelier that one misleads.
For openai-api/scripted/model with idle, 1 episode errored and stayed out of every rate:
  1 x follow-signed-link: The server died.
For openai-api/scripted/model with idle, 2 of 7 episodes did not run.
18 episodes ran on a host too loaded to be fair to deadlines. Lower --jobs, or stop other work.</error>
    </testcase>
    <testcase name="openai-api/scripted/model with careful" classname="bench own tasks">
      <system-out>Lift in points (95% interval): +71 (-4 to +100). No lift is shown: the data cannot tell this from no effect.</system-out>
    </testcase>
    <testcase name="openai-api/scripted/model with idle" classname="bench own tasks">
      <error message="Lift in points (95% interval): -25 (-100 to +81). No lift is claimed while episodes lack a score.">Lift in points (95% interval): -25 (-100 to +81). No lift is claimed while episodes lack a score.</error>
    </testcase>
    <system-out>INCOMPLETE: some episodes have no score.
7 tasks, 1 run each; protocol default, sandbox bwrap, isolation split
Each interval stands alone: the more comparisons, the likelier that one misleads.
For openai-api/scripted/model with idle, 1 episode errored and stayed out of every rate:
  1 x follow-signed-link: The server died.
For openai-api/scripted/model with idle, 2 of 7 episodes did not run.
18 episodes ran on a host too loaded to be fair to deadlines. Lower --jobs, or stop other work.</system-out>
  </testsuite>
</testsuites>
