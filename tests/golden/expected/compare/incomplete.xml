$ skill-eval compare tally rough --agent gemini --model m1 --retries 0 --runs 2 --format junit
[exit 2]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
error: 3 of 8 trials errored.
       To go on without repeating a finished trial, run the same command with --resume.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="0" errors="2" name="skill-eval">
  <testsuite tests="3" failures="0" errors="2" skipped="0" name="compare tally (A) and rough (B)">
    <testcase name="compare" classname="compare tally (A) and rough (B)">
      <error message="There is no verdict yet: of 8 trials, 3 errored, so any figure here is partial. To finish, run the same command with --resume. So far, B fails the case &quot;two&quot;, which A passes. Pass rate, B minus A (partial): -100 points (95% interval -100 to +100, 1 case)">There is no verdict yet: of 8 trials, 3 errored, so any figure here is partial. To finish, run the same command with --resume. So far, B fails the case "two", which A passes. Pass rate, B minus A (partial): -100 points (95% interval -100 to +100, 1 case)</error>
    </testcase>
    <testcase name="case bad-day" classname="compare tally (A) and rough (B)">
      <error message="A: Run 1 errored: exit code 1: 503 overloaded">A: Run 1 errored: exit code 1: 503 overloaded
B: Run 1 errored: exit code 1: 503 overloaded
B: Run 2 errored: exit code 1: 503 overloaded
A: 100% (only 1 of 2 runs); B: errored</error>
    </testcase>
    <testcase name="case two" classname="compare tally (A) and rough (B)">
      <system-out>A: 100%; B: 0%</system-out>
    </testcase>
    <system-out>There is no verdict yet: of 8 trials, 3 errored, so any figure here is partial. To finish, run the same command with --resume. So far, B fails the case "two", which A passes. Pass rate, B minus A (partial): -100 points (95% interval -100 to +100, 1 case)
2 cases, 2 runs each way; agent gemini
3 trials errored and stayed out of every rate:
3 x exit code 1: 503 overloaded, in "bad-day" (A, run 1) and "bad-day" (B, runs 1 and 2)</system-out>
  </testsuite>
</testsuites>
