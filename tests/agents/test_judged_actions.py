"""What grading makes of each real agent's record."""

import pytest

from skill_eval.agents.prices import price_of
from skill_eval.agents.protocol import Ending
from skill_eval.grading.actions import actions_of
from skill_eval.grading.grader import Grader
from skill_eval.grading.work import Work
from tests.agents.model_server import Call, Say, in_turn
from tests.agents.real_agents import AGENTS, load_skill, make_skill, shell


@pytest.mark.parametrize("agent", AGENTS)
def test_the_judge_sees_the_work_and_not_the_skill(agent, real, server, workspace, tmp_path):
    (workspace / "bed.txt").write_text("one two three\n")
    # Not Inspect's `grep` or Claude's `Glob`: a listing by the shell shows the installed skill.
    work = shell(agent, "wc -w bed.txt; find . -name '*.md'")
    server.script = in_turn(load_skill(agent, "demo"), work, Call("mcp__x__y", {}), Say("3"))
    run = real(agent, skills=(make_skill(tmp_path),))
    assert run.ending is Ending.FINISHED and run.activated == ["demo"]
    done = Work(run.text, "", run.tool_calls, steps=run.steps, skills=["demo"])
    first = actions_of(done)[0]
    assert first["tool"] == "Bash" and "3 bed.txt" in first["result"]
    assert not any(mark in str(first) for mark in ("demo", "MARKER42", "SKILL.md"))
    results = Grader(None).grade(done, ["calls tool Bash with 'wc' once", "calls tool mcp__x__y"], {})
    assert [result.passed for result in results] == [True, False], run.tool_calls[-1]


def test_claude_runs_a_skill_with_paths_and_prices_no_model_that_it_does_not_know(real, server, tmp_path):
    server.script = in_turn(Say("3"))
    run = real("claude", skills=(make_skill(tmp_path, extra='paths: "**/*.txt"\n'),), model="small-3b")
    assert run.ending is Ending.FINISHED and price_of(run).model == "unknown"
