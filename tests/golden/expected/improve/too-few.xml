$ skill-eval improve tally --agent gemini --model m1 --retries 0 --rounds 1 --resume --write --format junit
[exit 0]
[stderr]
warning: it takes 6 different held-out cases to show a gain, not 2
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0" name="skill-eval">
  <testsuite tests="1" failures="0" errors="0" skipped="0" name="improve tally">
    <testcase name="improve" classname="improve tally">
      <system-out>There are too few held-out cases to tell: it takes 6 that differ. The rewrite scored 75% on the held-out cases, and the original 0%. SKILL.md was not changed. To apply this rewrite, run again with --resume --write-unproven.</system-out>
    </testcase>
    <system-out>There are too few held-out cases to tell: it takes 6 that differ. The rewrite scored 75% on the held-out cases, and the original 0%. SKILL.md was not changed. To apply this rewrite, run again with --resume --write-unproven.</system-out>
  </testsuite>
</testsuites>
