"""Skills, a scripted agent and made-up records."""

import re
from pathlib import Path

from skill_eval.agents.protocol import AgentRun, Usage
from skill_eval.evals.bench.record import Condition, Episode, OfferedSkill, Record, Setup
from tests.agents.model_server import Call
from tests.evals.fakes import write

ROOT = Path(__file__).parents[2]
FIXTURES = Path(__file__).parent / "fixtures"
MODEL = "openai-api/scripted/model"
SKILL = OfferedSkill("careful", "skills/careful", "a" * 64)
SUBMIT = {"answer": "done"}


def make_skill(name, body="Take care.", parent=Path()):
    about = "Explains how to call an API. Use when a task has an HTTP API with tokens or signed links."
    write(parent / name / "SKILL.md", f"---\nname: {name}\ndescription: {about}\n---\n{body}\n")
    return parent / name


def agent_that(command_for):
    """Loads the skill if one is offered, runs `command_for(request)` if that gives a command, and submits."""

    def answer(request):
        offered = [tool["function"] for tool in request.body["tools"] if tool["function"]["name"] == "skill"]
        step = len(request.tool_results) - len(offered)
        if step < 0:
            return Call(
                "skill", {"command": re.findall(r"<name>(.*?)</name>", offered[0]["description"])[-1]}
            )
        command = command_for(request) if step == 0 else None
        return Call("bash", {"command": command}) if command else Call("submit", SUBMIT)

    return answer


def prompt_of(request):
    return next(message["content"] for message in request.body["messages"] if message["role"] == "user")


def condition(outcomes, skill=None, model="m", tokens=100):
    """`outcomes` has a word for each task, and a letter for each run: + passed, ! errored, else a label."""
    episodes = [
        Episode(
            f"t{task}",
            model,
            run,
            AgentRun(usage=Usage(tokens), activated=[skill.name] if skill and letter == "+" else []),
            score=None if letter == "!" else float(letter == "+"),
            error="The server died." * (letter == "!"),
            label=None if letter in "+!" else letter,
            strict=None if letter == "!" else letter == "+",
        )
        for task, word in enumerate(outcomes.split())
        for run, letter in enumerate(word)
    ]
    return Condition(model, skill, episodes)


def record(*conditions, unlike_published=("these are made up",), solver="agent"):
    episodes = [episode for each in conditions for episode in each.episodes]
    tasks = {
        name: {"category": "validity" if number < 2 else "both", "family": "auth", "tier": "hard"}
        for number, name in enumerate(dict.fromkeys(episode.case_id for episode in episodes))
    }
    runs = 1 + max(episode.repeat for episode in episodes)
    setup = Setup(
        "contractbench", None, solver, "bwrap", "split", "default", {}, runs, list(unlike_published)
    )
    return Record(setup, tasks, conditions, ["logs"], "2026-01-01T00:00:00Z")
