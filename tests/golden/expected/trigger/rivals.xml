$ skill-eval trigger tally --agent gemini --model m1 --retries 0 --with rough --format junit
[exit 1]
[stderr]
warning: with a custom runner, only a `Skill` call or a read of NAME/SKILL.md counts as a load
warning: this runner is told only of the skill under test; its rivals are in .agents/skills
Scripted is a custom runner: skill-eval cannot limit its tools or hide your own skills from it, and it may touch whatever you can.
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="2" errors="0" name="skill-eval">
  <testsuite tests="7" failures="2" errors="0" skipped="0" name="trigger tally">
    <testcase name="trigger" classname="trigger tally">
      <failure message="FAILED. The agent should load the skill for &quot;Roughly how long is it?&quot;, and did so too seldom. 5 of 6 queries passed. Recall 75% (30% to 95%), precision 90% (38% to 99%), with 95% intervals">FAILED. The agent should load the skill for "Roughly how long is it?", and did so too seldom. 5 of 6 queries passed. Recall 75% (30% to 95%), precision 90% (38% to 99%), with 95% intervals</failure>
    </testcase>
    <testcase name="query How many words are here?" classname="trigger tally">
      <system-out>It should load the skill, and did in 3 of 3.</system-out>
    </testcase>
    <testcase name="query Tally this essay." classname="trigger tally">
      <system-out>It should load the skill, and did in 2 of 3.</system-out>
    </testcase>
    <testcase name="query Roughly how long is it?" classname="trigger tally">
      <failure message="It should load the skill, and did in 1 of 3. [taken by rough (2), tally (1)]">It should load the skill, and did in 1 of 3. [taken by rough (2), tally (1)]</failure>
    </testcase>
    <testcase name="query Is my abstract too long?" classname="trigger tally">
      <system-out>It should load the skill, and did in 3 of 3.</system-out>
    </testcase>
    <testcase name="query Translate this word." classname="trigger tally">
      <system-out>It should not load the skill, and did in 0 of 3.</system-out>
    </testcase>
    <testcase name="query Count the sheep." classname="trigger tally">
      <system-out>It should not load the skill, and did in 1 of 3. [taken by tally (1), rough (1)]</system-out>
    </testcase>
    <system-out>FAILED. The agent should load the skill for "Roughly how long is it?", and did so too seldom. 5 of 6 queries passed. Recall 75% (30% to 95%), precision 90% (38% to 99%), with 95% intervals
6 queries, 3 runs each; rivals rough; agent gemini</system-out>
  </testsuite>
</testsuites>
