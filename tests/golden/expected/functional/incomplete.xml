$ skill-eval functional tally --agent gemini --model m1 --retries 0 --runs 2 --format junit
[exit 2]
[stderr]
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
warning: this run is incomplete, so /ROOT/tally/evals/benchmark.json keeps the result of an earlier one.
error: 3 of 12 trials errored.
       To go on without repeating a finished trial, run the same command with --resume.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="0" errors="3" name="skill-eval">
  <testsuite tests="5" failures="0" errors="3" skipped="1" name="functional tally">
    <testcase name="functional" classname="functional tally">
      <error message="INCOMPLETE. There is no verdict yet: of 12 trials, 3 errored, so any figure here is partial. To finish, run the same command with --resume. So far the agent did worse with the skill on 1 of 3 cases: &quot;badly&quot;. It did better on 1. Lift (partial): -25 points (95% interval -100 to +100, 2 cases)">INCOMPLETE. There is no verdict yet: of 12 trials, 3 errored, so any figure here is partial. To finish, run the same command with --resume. So far the agent did worse with the skill on 1 of 3 cases: "badly". It did better on 1. Lift (partial): -25 points (95% interval -100 to +100, 2 cases)</error>
    </testcase>
    <testcase name="case bad-day" classname="functional tally">
      <error message="With skill: Run 1 errored: exit code 1: 503 overloaded">With skill: Run 1 errored: exit code 1: 503 overloaded
With skill: 100% (only 1 of 2 runs); Without: 50%</error>
    </testcase>
    <testcase name="case slow" classname="functional tally">
      <error message="Without: Run 1 errored: exit code 1: 503 overloaded">Without: Run 1 errored: exit code 1: 503 overloaded
Without: Run 2 errored: exit code 1: 503 overloaded
With skill: 50%; Without: errored</error>
    </testcase>
    <testcase name="case badly" classname="functional tally">
      <system-out>With skill: 0%; Without: 100%
Failed: contains 'words:': 'words:' was not found</system-out>
    </testcase>
    <testcase name="empty" classname="functional tally">
      <skipped message="Not scored: it has nothing to check: add &quot;assertions&quot;">Not scored: it has nothing to check: add "assertions"</skipped>
    </testcase>
    <system-out>INCOMPLETE. There is no verdict yet: of 12 trials, 3 errored, so any figure here is partial. To finish, run the same command with --resume. So far the agent did worse with the skill on 1 of 3 cases: "badly". It did better on 1. Lift (partial): -25 points (95% interval -100 to +100, 2 cases)
3 cases, 2 runs each way; agent gemini
Not scored: "empty": it has nothing to check: add "assertions"
Drafts that a model wrote: 1. Review them, then remove "draft".
1 trial ran out of time while at work, and counted as failed.
3 trials errored and stayed out of every rate:
3 x exit code 1: 503 overloaded, in "bad-day" (with the skill, run 1) and "slow" (without the skill, runs 1 and 2)</system-out>
  </testsuite>
</testsuites>
