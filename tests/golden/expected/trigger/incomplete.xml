$ skill-eval trigger tally --agent gemini --model m1 --retries 0 --format junit
[exit 2]
[stderr]
warning: with a custom runner, only a `Skill` call or a read of NAME/SKILL.md counts as a load
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
warning: this run is incomplete, so /ROOT/tally/evals/trigger_report.json keeps the result of an earlier one.
error: 1 of 6 trials errored.
       To go on without repeating a finished trial, run the same command with --resume.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="0" errors="2" name="skill-eval">
  <testsuite tests="3" failures="0" errors="2" skipped="0" name="trigger tally">
    <testcase name="trigger" classname="trigger tally">
      <error message="INCOMPLETE. There is no verdict yet: of 6 trials, 1 errored, so any figure here is partial. To finish, run the same command with --resume. 2 of 2 queries passed so far. Recall 50% (5% to 95%), precision 100% (12% to 100%), with 95% intervals">INCOMPLETE. There is no verdict yet: of 6 trials, 1 errored, so any figure here is partial. To finish, run the same command with --resume. 2 of 2 queries passed so far. Recall 50% (5% to 95%), precision 100% (12% to 100%), with 95% intervals</error>
    </testcase>
    <testcase name="query Count during an outage." classname="trigger tally">
      <error message="Run 2 errored: exit code 1: 503 overloaded">Run 2 errored: exit code 1: 503 overloaded
It should load the skill, and did in 1 of 2.</error>
    </testcase>
    <testcase name="query Translate this word." classname="trigger tally">
      <system-out>It should not load the skill, and did in 0 of 3.</system-out>
    </testcase>
    <system-out>INCOMPLETE. There is no verdict yet: of 6 trials, 1 errored, so any figure here is partial. To finish, run the same command with --resume. 2 of 2 queries passed so far. Recall 50% (5% to 95%), precision 100% (12% to 100%), with 95% intervals
2 queries, 3 runs each; agent gemini
1 trial errored and stayed out of every rate:
1 x exit code 1: 503 overloaded, in "Count during an outage." (run 2)</system-out>
  </testsuite>
</testsuites>
