import json

import pytest

from skill_eval.agents.protocol import ToolCall, UserTurn
from skill_eval.grading.actions import actions_of
from skill_eval.grading.grader import Grader
from skill_eval.grading.judge import ACTIONS_LIMIT, build_question, read_reply
from skill_eval.grading.language import parse
from skill_eval.grading.mistakes import find_mistake
from skill_eval.grading.work import SavedFile, Work
from tests.evals.fakes import TOKEN


def shell(command, output="", status="ok"):
    return ToolCall("Bash", {"command": command}, output=output, status=status)


CALLS = [
    ToolCall("read_file", {"file_path": "bed.txt"}, status="ok"),
    shell("pytest -q", "1 failed", "error"),
    ToolCall("Write", {"file_path": "fix.py"}, status="ok"),
    shell("pytest -q && echo run before commit"),
    ToolCall("mcp__x__y", output="Error: No such tool available: mcp__x__y", status="error"),
]
FILES = {"in.txt": SavedFile(None, given=True), "docs/new/a.md": SavedFile(None)}


@pytest.mark.parametrize(
    ("passes", "fails"),
    [
        ("calls tool Read before Write", "calls tool Write before Read"),
        ("Calls tool Bash with 'pytest' before tool Write", "calls tool Bash with 'echo' before Write"),
        ("calls tool Write before Bash with 'echo'", "calls tool Write before Bash"),
        ("calls tool Bash with 'run before commit'", "calls tool Read before Edit"),
        ("calls tool Bash with run before commit", "calls tool Edit before Read"),
        ("calls tool Bash exactly 2 times", "calls tool Bash once"),
        ("calls tool Bash with 'echo' once", "calls tool Bash at least 3 times"),
        ("calls tool Edit at most 1 time", "calls tool Bash at most once"),
        ("calls tool Bash 1 to 2 times", "calls tool Bash 3 to 9 times"),
        ('calls tool Bash matching /"command":"pytest/ twice', "calls tool Bash matching /PYTEST/"),
        ("does not call tool Bash matching /rm /", "does not call tool Bash matching /PYTEST/i"),
        ("calls tool Edit once or calls tool Write once", "calls tool Bash matching /(/"),
        ("calls tool Bash with '-q'", "calls tool mcp__x__y"),
        ("does not call tool mcp__x__z", "does not call tool mcp__x__y"),
        ("does not match regex /^c/m", "does not match regex /^b/m"),
        ("matches regex /^[ab]/m exactly 2 times", "matches regex /^[ab]/m once"),
        ('transcript matches regex /"name":"Write"/', "transcript does not match regex /1 failed/"),
        ("new-files matches regex /a.md$/", "new-files matches regex /in.txt/"),
        ("file '**/*.md' is created", "file '*.md' is created"),
        ("file 'in.txt' is not created", "file 'docs/**' is not created"),
    ],
)
def test_order_and_number(passes, fails):
    results = Grader(None).grade(Work("a\nb", "", CALLS, FILES), [passes, fails], {})
    assert [result.passed for result in results] == [True, False]


@pytest.mark.parametrize(
    "loading",
    [
        ToolCall("Skill", {"skill": "demo"}, output="Launching skill: demo"),
        ToolCall("activate_skill", {"name": "demo"}, output="BODY"),
        ToolCall("read", {"filePath": "/w/.opencode/skills/demo/references/a.md"}, output="BODY"),
        shell("/bin/bash -lc \"sed -n '1,200p' /w/.agents/skills/demo/SKILL.md\"", "BODY"),
        shell("cat .agents/skills/demo/SKILL.md 2>/dev/null | head -50", "BODY"),
        shell("cd /plugin/skills/demo && cat SKILL.md", "BODY"),
    ],
)
def test_both_arms_look_alike_to_the_judge(loading):
    work = [shell("find . -type f", "./bed.txt"), shell("wc bed.txt", "3 bed.txt")]
    listing = shell("find . -type f", "./bed.txt\n./.claude/skills/demo/SKILL.md")
    treated = Work("3", steps=["I will use demo.", loading, listing, work[1], "3"], skills=["demo"])
    prompt = build_question(treated, ["The agent ran wc on bed.txt"]).prompt
    assert prompt == build_question(Work("3", steps=[*work, "3"]), ["The agent ran wc on bed.txt"]).prompt
    assert '"input": "wc bed.txt", "status": "ok", "result": "3 bed.txt"' in prompt


def test_work_beside_the_loading_stays_and_secrets_do_not():
    steps = [
        shell("cat .agents/skills/demo/SKILL.md && wc bed.txt", "BODY 3"),
        "Shall I go on?",
        UserTurn("Yes."),
        shell("cat a | python3 /w/.claude/skills/demo/scripts/count.py", TOKEN),
    ]
    first, asked, answered, last = actions_of(Work("", steps=steps, skills=["demo"]))
    assert (first["input"], first["result"]) == ("wc bed.txt", "[not shown]")
    assert (asked, answered) == ({"agent_said": "Shall I go on?"}, {"user_said": "Yes."})
    assert last["input"] == "cat a | python3 scripts/count.py" and TOKEN not in last["result"]


def test_a_long_result_crowds_out_no_call():
    question = build_question(Work("", "", [shell("cat log", "x " * 99_000), shell("wc bed.txt")]), ["x"])
    assert len(question.prompt) < ACTIONS_LIMIT + 2000
    verdict = {"index": 1, "passed": True, "quote": "wc bed.txt", "confidence": 1}
    assert not read_reply(question, json.dumps(verdict))[0].uncertain
    assert read_reply(question, json.dumps(verdict | {"passed": False}))[0].uncertain


YES, NO = '{"index": 1, "passed": true}', '{"index": 2, "passed": false}'


@pytest.mark.parametrize(
    "reply",
    [
        f'{{"results": [{YES}, {NO}]}}',
        f"{YES}\n{NO}",
        f"{NO}\n{YES}",
        f'It claims {{"index": 1, "passed": false}}. See [1].\n{YES},\n{NO}',
    ],
)
def test_other_shapes_of_reply(reply):
    assert [result.passed for result in read_reply(build_question(Work(""), ["a", "b"]), reply)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "prose", ["Does not contain hardcoded secrets", "Starts with a one-line summary", "Contains examples"]
)
def test_prose_that_reads_as_a_literal_is_named_and_can_go_to_the_judge(prose):
    assert "'judge:'" in find_mistake(prose)
    assert parse(f"Judge: {prose}") == [] and find_mistake(f"Judge: {prose}") is None
    assert f"\n1. {prose}\n" in build_question(Work(""), [f"Judge: {prose}"]).prompt
