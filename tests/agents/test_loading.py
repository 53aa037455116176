"""How each agent is told to load a skill. The right values are those that the real CLIs showed."""

import pytest

from skill_eval.agents.protocol import AgentRequest
from skill_eval.agents.registry import get_runner
from tests.agents.real_agents import make_skill, write

ASKED = 'First load the skill "{}". Then do this:\n\nCount'


@pytest.mark.parametrize(
    ("header", "by_name"),
    [
        ("", True),
        ("disable-model-invocation: true\nuser-invocable: true\n", True),
        ("user-invocable: True\n", True),
        ("user-invocable: false\n", False),
        ("user-invocable: true\npaths: '*.txt'\n", False),
    ],
)
def test_claude_calls_by_name_a_skill_that_a_user_may_call(tmp_path, header, by_name):
    request = AgentRequest("Count", tmp_path, (make_skill(tmp_path, extra=header),), load=True)

    assert get_runner("claude").first_message(request) == ("/demo Count" if by_name else ASKED.format("demo"))


@pytest.mark.parametrize(
    ("folder", "name", "by_name"),
    [
        ("Demo_2", "Demo_2", True),
        ("demo", "My Demo", False),
        *((name, name, False) for name in ("shell", "démo", "demo.v2")),
    ],
)
def test_codex_counts_a_mention_only_if_it_loads_the_skill(tmp_path, folder, name, by_name):
    skill = write(tmp_path / folder / "SKILL.md", f"---\nname: {name}\ndescription: Counts.\n---\n").parent
    runner, mention = get_runner("codex"), f"${folder} Count"
    transcript = runner.TRANSCRIPT([skill], mention)

    transcript.say("Four.")

    assert transcript.run.activated == ([folder] if by_name else [])
    message = runner.first_message(AgentRequest("Count", tmp_path, (skill,), load=True))
    assert message == (mention if by_name else ASKED.format(folder))
